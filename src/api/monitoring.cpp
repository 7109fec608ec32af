// The entry points of sql/service/65_monitoring.sql.
#include "api/arguments.h"
#include "storage/cache/cache_use.h"
#include "storage/tenants/tenants.h"

namespace tagging {

TAGGING_FUNCTION(lock_id_of) {
    pg::Store store(pg::Access::Read);
    const Oid id = lock_id_of(store, ServiceArguments(fcinfo).tenant());
    store.close();
    PG_RETURN_OID(id);
}

TAGGING_FUNCTION(cache_stat_row) {
    const CacheUse use = cache_use();
    return pg::record_of(fcinfo, use.tenants, use.bytes, use.capacity, use.reads, use.hits, use.evictions);
}

}  // namespace tagging
