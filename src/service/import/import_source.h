// The rows of an import: read, checked one by one, and grouped by tenant and item.
#pragma once

#include "pg/sorter.h"
#include "service/import/import_report.h"

namespace tagging {

// An import has up to three sorts open at a time.
inline pg::Sorter make_import_sorter() {
    return pg::Sorter(pg::maintenance_bytes() / 3);
}

class ImportSource {
  public:
    // Reads the whole relation, so it may be a view of what the import changes.
    ImportSource(Oid relation, ImportReport& report);

    // The tenant whose items come next, in the order of their names.
    [[nodiscard]] std::optional<std::string> next_tenant() const;

    // Takes that tenant's items, each with its rows in the order of their arrival.
    void take_items(std::string_view tenant, const std::function<void(ImportItem&)>& visit);

    void close() { sorter_.close(); }

  private:
    void add(std::string_view tenant, std::string_view item, const ImportRow& row);
    void end_run();

    pg::Sorter sorter_ = make_import_sorter();

    // An item's rows mostly come together, and then are sorted as one record, which ends with their count.
    std::string run_key_;  // the tenant and the item, each ended by a NUL
    std::string run_rows_;
    char run_length_ = 0;
};

}  // namespace tagging
