// The fields that a tenant has: its own, those of every tenant, and the two that are built in.
#pragma once

#include "storage/tables/default_fields.h"
#include "storage/tracked/mapping.h"

namespace tagging {

// Without those that are built in. A tenant's own definition comes before a default of the same name.
std::vector<Field> fields_of(pg::Store& store, const Tenant& tenant);

// The same, and those that tracked tables define with their first row, as after a restore of only the schema.
std::vector<Field> usable_fields_of(pg::Store& store, const Tenant& tenant);

// What to pass for a tenant that does not exist.
inline Tenant missing_tenant(std::string_view name) {
    return {{}, 0, std::string(name)};
}

// Throws 42804 for a column that no field can hold.
FieldType field_type_of(const Mapping& mapping, size_t column);

// Throws 22023 if there is none of that name.
Field field_named(pg::Store& store, const Tenant& tenant, std::string_view name);

// Throws 22023 for a name that no field may have.
void check_field_name(std::string_view name);

}  // namespace tagging
