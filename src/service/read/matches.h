// From a query to the set of items that match it.
#pragma once

#include "core/query/query.h"
#include "service/access/visibility.h"

namespace tagging {

struct Filter {
    Query query;
    std::optional<pg::Texts> item_types;
};

// The matches among reachable items. The permit has not been asked yet.
ItemSet reachable_matches(Visibility& visibility, const Filter& filter);

// The roots that a query names exactly, sorted.
std::vector<TagId> tags_named_in(Vocabulary& vocabulary, const Query& query);

}  // namespace tagging
