// Ranking by shared tags, of which the rare ones count most: similar items, and the sort "best".
#pragma once

#include "service/read/item_order.h"

namespace tagging {

// Among the items that the selection matches. An item that the caller does not see has none.
void find_similar_items(Visibility& visibility, std::string_view key, const Selection& selection,
                        size_t max_rows, const std::function<void(const ItemSummary&, double score)>& found);

// By the tags that the query names, other than under a NOT. Matches with none of those come last.
void walk_best_first(Visibility& visibility, const ItemSet& matches, const Query& query, size_t wanted,
                     const std::optional<Cursor>& after, const ItemOrder::Visit& visit);

}  // namespace tagging
