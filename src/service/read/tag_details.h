// Tags with all their fields, as a caller may see them. The viewpoint must have no permit.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

using VisitTag = std::function<void(const Tag& root, int64_t items)>;

// In the order of their slugs.
void list_tags(Visibility& visibility, const VisitTag& visit);
void get_tag(Visibility& visibility, const TypedName& name, const VisitTag& visit);

}  // namespace tagging
