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

// Reports each problem. Returns false if one of them keeps the rows from being indexed.
bool check_rows(pg::Store& store, const Tenant& tenant, const std::function<void(std::string)>& report);

}  // namespace tagging
