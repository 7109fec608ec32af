// A page of matching items, in one of four orders.
#pragma once

#include "core/query/cursor.h"
#include "service/read/matches.h"

namespace tagging {

struct Paging {
    Sort sort = Sort::Newest;
    size_t max_rows = SIZE_MAX;
    std::optional<Cursor> after;
};

using FoundItem = std::function<void(const ItemSummary& item, std::string_view cursor)>;

// Throws 22023 if the query does not suit the order.
void check_sort(Sort sort, const Query& query);

void search(Visibility& visibility, const Filter& filter, const Paging& paging, const FoundItem& found);

}  // namespace tagging
