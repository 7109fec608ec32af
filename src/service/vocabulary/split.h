// Parting two tags that became one because their names have the same identity, or through a wrong synonym.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// With no slug, it chooses one. Returns the number of items that it changed.
int64_t split_tag(std::string_view tenant, std::string_view spelling,
                  std::optional<std::string_view> new_slug, Actor actor);

}  // namespace tagging
