// The fields that a tenant has: its own, those of every tenant, and the two that are built in.
#pragma once

#include "storage/tables/default_fields.h"

namespace tagging {

// Without those that are built in. A tenant's own definition comes before a default of the same name.
std::vector<Field> fields_of(pg::Store& store, const Tenant& tenant);

// Throws 22023 if there is none of that name.
Field field_named(pg::Store& store, const Tenant& tenant, std::string_view name);

// Throws 22023 for a name that no field may have.
void check_field_name(std::string_view name);

}  // namespace tagging
