// The one read path: a tenant as the calling statement's snapshot shows it.
#pragma once

#include "service/access/rights.h"
#include "storage/reader/implication_reader.h"
#include "storage/tables/tenant_tables.h"
#include "storage/tenants/tenants.h"

namespace tagging {

struct Reader : TenantTables {
    Reader(pg::Store& store, TenantCache& cache)
        : TenantTables{store, cache.tenant.id},
          tenant(cache.tenant),
          index(store, cache),
          vocabulary(index),
          implied(index, cache, vocabulary) {}

    const Tenant& tenant;
    IndexReader index;
    Vocabulary vocabulary;
    ImplicationReader implied;
};

// Runs `read` under the store's present snapshot, unless the tenant is missing. It must not write. A writer
// can use this to find items through the index, which then lacks only what that writer has not flushed.
template <typename Read>
void read_tenant(pg::Store& store, std::string_view tenant, Read read) {
    if (std::unique_ptr<TenantCache> cache = check_out_cache(store, tenant)) {
        Reader reader(store, *cache);
        read(reader);
        check_in_cache(std::move(cache));
    }
}

template <typename Read>
void read_tenant(std::string_view tenant, Right right, Read read) {
    require_right(right, tenant);
    pg::Store store(pg::Access::Read);
    read_tenant(store, tenant, read);
    store.close();
}

// Visits the tenants that are on this shard and that the caller may inspect: all, or those named.
void inspect_tenants(pg::Store& store, std::optional<pg::Texts> names, auto visit) {
    // Even a look-up would tell whether a tenant exists, in the buffers that EXPLAIN counts.
    if (names) {
        std::erase_if(*names, [](const auto& name) { return !name || !has_right(Right::Inspect, *name); });
    }
    for_each_tenant(store, names, [&](const Tenant& tenant) {
        if (tenant.presence != Presence::Away && has_right(Right::Inspect, tenant.name)) {
            visit(tenant);
        }
    });
}

}  // namespace tagging
