// Reading a user's table or view, as that user.
#pragma once

#include <functional>

#include "pg/convert.h"

namespace tagging::pg {

struct Column {
    std::string name;
    Oid type;
};

// Both throw if there is no such relation.
std::vector<Column> columns_of(Oid relation);
std::string qualified_name_of(Oid relation);

std::string quoted_identifier(const std::string& name);
std::string name_of_type(Oid type);
bool is_text_type(Oid type);
bool is_number_type(Oid type);
bool is_collection_type(Oid type);  // an array, JSON or a tagset

// Runs a read-only query with the caller's rights and visits its rows as they come. A table is read from
// its start. What `visit` allocates in server memory is freed after each row.
void select_rows(const std::string& query, const std::function<void(std::span<const NullableDatum>)>& visit);

}  // namespace tagging::pg
