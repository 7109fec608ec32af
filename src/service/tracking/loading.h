// Brings many items into line with their rows at once, by a scan.
#pragma once

#include "storage/tracked/mapping.h"

namespace tagging {

// Writes every row's item, and removes the items that have no row. An item that the previous mapping gave
// another name moves.
void load_table(const SharedMapping& mapping, const SharedMapping& previous = nullptr);

// Of a partition that has joined the table, or that leaves it.
void load_rows_of(const SharedMapping& mapping, Oid partition);
void remove_items_of(const SharedMapping& mapping, Oid partition);

// For when rows have gone unseen. Others may be writing to the table.
void remove_items_without_rows(const SharedMapping& mapping);

// The table need not exist.
void remove_all_items(const SharedMapping& mapping);

}  // namespace tagging
