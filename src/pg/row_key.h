// The primary key of a row of any of our tables.
#pragma once

#include <string>

#include "pg/bridge.h"

extern "C" {
#include <storage/itemptr.h>
}

namespace tagging::pg {

struct RowKey {
    std::string json;      // as json_populate_record reads it
    size_t row_bytes = 0;  // of the whole row's texts, uncompressed
};

// The table is open, and this transaction has written or deleted that version of the row.
RowKey key_of_row(Oid table, ItemPointerData row);

}  // namespace tagging::pg
