// The entry points of sql/service/62_upkeep.sql, and of 60_index.sql there and in sql/api.
#include "service/upkeep/upkeep.h"

#include "api/arguments.h"
#include "service/tracking/disagreements.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {

TAGGING_FUNCTION(number_events) {
    PG_RETURN_BOOL(number_events());
}

TAGGING_FUNCTION(prune_events) {
    PG_RETURN_BOOL(prune_events(ServiceArguments(fcinfo).required<Microseconds>("written_before")));
}

TAGGING_FUNCTION(tenants_with_old_indexes) {
    return pg::to_datum(tenants_with_old_indexes()).value;
}

TAGGING_FUNCTION(source_tables) {
    return pg::to_datum(source_tables()).value;
}

TAGGING_FUNCTION(tenants_with_long_logs) {
    return pg::to_datum(tenants_with_long_logs()).value;
}

TAGGING_FUNCTION(fold_log) {
    compact_log(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(verify) {
    const auto only = ServiceArguments(fcinfo).optional_tenant();
    pg::Rows rows(fcinfo);
    const auto report = [&](const auto& tenant, const std::string& problem) { rows.add(tenant, problem); };
    verify(only, report);
    find_disagreements(only, report);
    return rows.finish();
}

TAGGING_FUNCTION(rebuild) {
    rebuild(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

}  // namespace tagging
