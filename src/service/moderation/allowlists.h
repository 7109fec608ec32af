// A curator's changes to the allowlists. service/policy enforces them.
#pragma once

#include "service/write/tag_writes.h"

namespace tagging {

void set_allowlist(std::string_view tenant, std::string_view item_type, const std::vector<GivenTag>& tags,
                   Actor actor);
void drop_allowlist(std::string_view tenant, std::string_view item_type, Actor actor);

// Slugs by item type, both in byte order.
std::map<std::string, std::vector<std::string>> allowlists(Reader& reader);

}  // namespace tagging
