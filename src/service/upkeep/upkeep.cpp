#include "service/upkeep/upkeep.h"

#include "service/events/consumers.h"
#include "service/write/writer.h"
#include "storage/index/compaction.h"
#include "storage/index/verify.h"

namespace tagging {
namespace {

void require_owner_who_may_write() {
    require_right_on_all_tenants(Right::Own);
    require_writable();
}

std::vector<std::string> tenants_where(bool (*test)(pg::Store&, const IndexState&)) {
    require_right_on_all_tenants(Right::Own);
    pg::Store store(pg::Access::Read);
    std::vector<std::string> names;
    store.scan<Tenant>(pg::Where(), [&](const Tenant& tenant) {
        if (const std::optional<IndexState> state = index_state_of(store, tenant.id);
            state && test(store, *state)) {
            names.push_back(tenant.name);
        }
    });
    store.close();
    return names;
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

std::vector<std::string> tenants_with_old_indexes() {
    return tenants_where([](pg::Store&, const IndexState& state) { return state.format != kIndexFormat; });
}

// It changes no answer, so it may run while the tenant is being moved.
void rebuild(std::string_view tenant) {
    write_tenant(tenant, Right::Own, Hold::Move, IfMissing::Skip,
                 [](Writer& writer) { rebuild_index(writer.store(), writer.tenant().id); });
}

std::vector<std::string> tenants_with_long_logs() {
    return tenants_where(is_compaction_due);
}

void compact_log(std::string_view tenant) {
    write_tenant(tenant, Right::Own, Hold::Write, IfMissing::Skip,
                 [](Writer& writer) { compact(writer.store(), writer.tenant().id); });
}

}  // namespace tagging
