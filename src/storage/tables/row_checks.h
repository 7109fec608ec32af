// Whether a tenant's rows hold only what its writers could have stored. All other code assumes so.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// `check` must not call the server: what it leaves open would stay so.
template <typename Check>
bool is_sound(Check check) {
    try {
        check();
        return true;
    } catch (const Error& error) {
        if (error.state != sqlstate::kCorrupt) {
            throw;
        }
        return false;
    }
}

struct SomeRows {
    std::string_view table;
    std::vector<ItemPointerData> places;

    // Visits them if they are of that type.
    template <typename Row>
    void visit_if(pg::Store& store, auto visit) const {
        for (size_t i = 0; table == Row::kTable.table.name() && i < places.size(); ++i) {
            pg::check_for_interrupts();
            Row row = store.version_at<Row>(places[i]).value();
            visit(row);
        }
    }
};

// The checks that need only these rows and the tags that they refer to.
void check_some_rows(pg::Store& store, const Tenant& tenant, const SomeRows& rows,
                     const std::function<void(std::string)>& report);

// The checks for cycles and limits, after these tags were merged or given implications.
void check_chains_through(pg::Store& store, const Tenant& tenant, std::span<const TagId> tags,
                          const std::function<void(std::string)>& report);

// Reports each problem. Returns false if one of them keeps the rows from being indexed.
bool check_rows(pg::Store& store, const Tenant& tenant, const std::function<void(std::string)>& report);

}  // namespace tagging
