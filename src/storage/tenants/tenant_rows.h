// The one list of the tables that hold a tenant's rows, and what is done to all of them alike.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// Those that an export holds. The index is derived from them.
std::vector<std::string_view> source_tables();

// These delete all that is committed, whatever the isolation level. The caller holds the tenant for a sweep.
void erase_tenant(pg::Store& store, const Tenant& tenant);
void erase_rows_about_tag(pg::Store& store, TenantId tenant, TagId tag);
void erase_rows_about_actor(pg::Store& store, TenantId tenant, std::string_view actor);

// In those tables, or in the log, which still shows what was removed.
bool has_rows_about_actor(pg::Store& store, TenantId tenant, std::string_view actor);

// Gives a tag a copy of the flags and allowlist entries of another, except those that it already has.
void copy_rows_about_tag(pg::Store& store, TenantId tenant, TagId from, TagId into);

// Visits each table and tenant id for which there are rows but no tenant.
void find_orphans(pg::Store& store, const std::function<void(std::string_view table, TenantId)>& visit);

}  // namespace tagging
