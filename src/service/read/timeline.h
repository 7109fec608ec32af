// Taggings by time.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// A root's earliest tagging that is seen. The viewpoint must have no permit.
std::optional<Tagging> first_use_of(Visibility& visibility, const TagHead& root);

}  // namespace tagging
