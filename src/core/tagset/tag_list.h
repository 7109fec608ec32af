// The text of a tagset: an array, `{c++,nodejs}`, or a list as people type it, `Node.js, C++`.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/tagset/tagset.h"

namespace tagging {

// Hands over each name as it was typed, blank ones too. Throws 22P02 for a malformed array.
void read_tag_list(std::string_view text, const std::function<void(std::string_view)>& take_name);

// As the server prints an array of the slugs.
std::string format_tag_list(TagSet set);

}  // namespace tagging
