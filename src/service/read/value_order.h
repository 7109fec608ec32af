// Going through a set of items in the order of a numeric field, with an early stop.
#pragma once

#include "service/access/reader.h"

namespace tagging {

struct ValueOrder {
    FieldId field = 0;
    bool descending = false;
    ValueRange range = {};                   // outside which no item need be looked for
    std::optional<ValueAndItem> after = {};  // where an earlier page stopped
};

// Visits the items that have a value, with ties in the order of their numbers, until `visit` returns false.
// `wanted` is about how many it will take.
void walk_by_value(IndexReader& index, const ItemSet& items, ValueOrder order, size_t wanted,
                   const std::function<bool(ValueAndItem)>& visit);

}  // namespace tagging
