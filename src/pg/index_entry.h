// What scans and probes show of an index before they read a row.
#pragma once

#include "core/base/callback.h"
#include "pg/datum.h"

extern "C" {
#include <access/itup.h>
}

namespace tagging::pg {

// Its row may or may not be visible.
class IndexEntry {
  public:
    IndexEntry(IndexTuple entry, TupleDesc columns, ItemPointerData row)
        : entry_(entry), columns_(columns), row_(row) {}

    [[nodiscard]] int64_t integer(int column) const { return DatumGetInt64(datum(column)); }
    [[nodiscard]] std::string_view bytes(int column) const { return bytes_of(datum(column)); }
    // Of the column after that one. It is far quicker than integer(), which starts from the first column.
    [[nodiscard]] int32_t integer_after_bytes(int column) const {
        const char* bytes = DatumGetPointer(datum(column));
        return *reinterpret_cast<const int32_t*>(INTALIGN(bytes + VARSIZE_ANY(bytes)));
    }
    [[nodiscard]] ItemPointerData row() const { return row_; }

  private:
    [[nodiscard]] Datum datum(int column) const {
        bool null = false;
        return index_getattr(entry_, column + 1, columns_, &null);
    }

    IndexTuple entry_;
    TupleDesc columns_;
    ItemPointerData row_;
};

enum class Verdict : uint8_t { Fetch, Skip, Stop };

using Screen = Callback<Verdict, IndexEntry>;

}  // namespace tagging::pg
