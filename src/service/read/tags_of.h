// The tags on given items.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// Visits the items that exist and are seen, each once, in the order of their keys here.
void for_each_seen_item(Visibility& visibility, const pg::Texts& keys,
                        const std::function<void(const Item&)>& visit);

}  // namespace tagging
