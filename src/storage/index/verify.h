// Checking and remaking the posting index from the rows that it derives from.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// What is wrong with a tenant's data, a sentence each. The list is capped.
std::vector<std::string> problems_of(pg::Store& store, const Tenant& tenant);

// The caller holds the tenant for a sweep.
void rebuild_index(pg::Store& store, TenantId tenant);

}  // namespace tagging
