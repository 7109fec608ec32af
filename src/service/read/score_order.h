// Going through a set of items by the summed weights of their tags, with ties newest first.
#pragma once

#include "service/read/item_order.h"

namespace tagging {

// In fixed point, so that a sum does not depend on its order.
using Score = int64_t;

// ln(1 + items / carriers). A tag that is only on restricted items weighs as one with a single item.
Score weight_of(int64_t items, int64_t carriers);
double value_of_score(Score score);

// The sum of this many of the highest weights still fits.
inline constexpr size_t kMaxWeightsInScore = 20000;

struct WeightedSet {
    ItemSet items;
    Score weight = 0;
};

// Visits the items that are in any of the sets, until `visit` returns false, and then returns false too. A
// cursor's number is the score. `wanted` is about how many `visit` will take.
bool walk_by_score(Reader& reader, const ItemSet& items, std::vector<WeightedSet> sets, size_t wanted,
                   const std::optional<Cursor>& after, const ItemOrder::Visit& visit);

}  // namespace tagging
