// Deleting what any of our tables holds about something, found by the names of their columns.
#pragma once

#include <variant>

#include "pg/convert.h"

namespace tagging::pg {

struct ColumnValue {
    const char* column;
    std::variant<int32_t, std::string_view> value;
};

// From each internal table that has all these columns, deletes the rows with these values: all that are
// committed, whatever the isolation level. Checks no privileges.
void purge_rows(std::initializer_list<ColumnValue> values);

}  // namespace tagging::pg
