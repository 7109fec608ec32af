// Checking and remaking the posting index from the rows that it derives from.
#pragma once

#include "storage/index/entries.h"
#include "storage/tables/row_checks.h"

namespace tagging {

// What is wrong with a tenant's data, a sentence each. The list is capped.
std::vector<std::string> problems_of(pg::Store& store, const Tenant& tenant);

// For rows that come from another shard, or make way for those.
void index_rows(pg::Store& store, const SomeRows& rows, Sign sign, Changes& changes);

// The caller holds the tenant for a sweep.
void rebuild_index(pg::Store& store, TenantId tenant);

}  // namespace tagging
