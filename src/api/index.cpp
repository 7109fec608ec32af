// The entry points of sql/api/60_index.sql and sql/service/60_index.sql.
#include "api/arguments.h"
#include "service/upkeep/upkeep.h"
#include "storage/index/verify.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {

TAGGING_FUNCTION(verify) {
    const auto only = ServiceArguments(fcinfo).optional_tenant();
    pg::Where tenants(Tenant::kByName);
    if (only) {
        require_right(Right::Inspect, *only);
        tenants.is(*only);
    } else {
        require_right_on_some_tenant(Right::Inspect);
    }
    pg::Rows rows(fcinfo);
    pg::Store store(pg::Access::Read);
    store.scan<Tenant>(tenants, [&](const Tenant& tenant) {
        if (tenant.presence != Presence::Away && has_right(Right::Inspect, tenant.name)) {
            for (const std::string& problem : problems_of(store, tenant)) {
                rows.add(tenant.name, problem);
            }
        }
    });
    if (!only && has_right_on_all_tenants(Right::Inspect)) {
        find_orphans(store, [&](std::string_view table, TenantId id) {
            rows.add(std::nullopt, concat("table ", in_quotes(table), " has rows of tenant ", id,
                                          ", which does not exist"));
        });
    }
    store.close();
    return rows.finish();
}

TAGGING_FUNCTION(rebuild) {
    rebuild(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

}  // namespace tagging
