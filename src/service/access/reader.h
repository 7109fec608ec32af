// The one read path: a tenant as the calling statement's snapshot shows it.
#pragma once

#include "service/access/rights.h"
#include "storage/index/index_reader.h"
#include "storage/tables/items.h"

namespace tagging {

struct Reader {
    Reader(pg::Store& store, TenantCache& cache)
        : store(store),
          tenant(cache.tenant),
          index(store, cache),
          items(store, cache.tenant.id),
          vocabulary(index) {}

    pg::Store& store;
    const Tenant& tenant;
    IndexReader index;
    ItemTable items;
    Vocabulary vocabulary;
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

}  // namespace tagging
