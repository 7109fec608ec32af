#include "service/upkeep/upkeep.h"

#include "service/events/consumers.h"
#include "service/write/writer.h"
#include "storage/index/compaction.h"

namespace tagging {
namespace {

void require_owner_who_may_write() {
    require_right_on_all_tenants(Right::Own);
    require_writable();
}

}  // namespace

bool number_events() {
    require_owner_who_may_write();
    return number_rows();
}

bool prune_events(Microseconds written_before) {
    require_owner_who_may_write();
    pg::Store store(pg::Access::Write);
    store.see_latest();
    const bool more = prune_outbox(store, written_before, acked_by_all(store));
    store.close();
    return more;
}

std::vector<std::string> tenants_with_long_logs() {
    require_right_on_all_tenants(Right::Own);
    pg::Store store(pg::Access::Read);
    std::vector<std::string> names;
    store.scan<Tenant>(pg::Where(), [&](const Tenant& tenant) {
        const std::optional<IndexState> state = index_state_of(store, tenant.id);
        if (state &&
            store.highest_number<LogEntry>(tenant.id) - state->compacted_through >= state->compact_after) {
            names.push_back(tenant.name);
        }
    });
    store.close();
    return names;
}

void compact_log(std::string_view tenant) {
    write_tenant(tenant, Right::Own, Hold::Write, IfMissing::Skip,
                 [](Writer& writer) { compact(writer.store(), writer.tenant().id); });
}

}  // namespace tagging
