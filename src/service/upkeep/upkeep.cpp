#include "service/upkeep/upkeep.h"

#include "service/events/consumers.h"
#include "service/vocabulary/groups.h"
#include "service/vocabulary/repointing.h"
#include "service/write/writer.h"
#include "storage/index/compaction.h"
#include "storage/index/verify.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

void require_owner_who_may_write() {
    require_right_on_all_tenants(Right::Own);
    require_writable();
}

std::vector<std::string> tenants_where(bool (*test)(pg::Store&, TenantId)) {
    require_right_on_all_tenants(Right::Own);
    pg::Store store(pg::Access::Read);
    std::vector<std::string> names;
    for_each_tenant(store, std::nullopt, [&](const Tenant& tenant) {
        if (test(store, tenant.id)) {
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
    return tenants_where([](pg::Store& store, TenantId tenant) {
        return index_state_of(store, tenant).value_or(IndexState()).format != kIndexFormat;
    });
}

// It changes no answer, so it may run while the tenant is being moved.
void rebuild(std::string_view tenant) {
    write_tenant(tenant, Right::Own, Hold::Move, IfMissing::Skip,
                 [](Writer& writer) { rebuild_index(writer.store(), writer.tenant().id); });
}

std::vector<std::string> tenants_with_long_logs() {
    return tenants_where([](pg::Store& store, TenantId tenant) {
        const std::optional<IndexState> state = index_state_of(store, tenant);
        return state && is_compaction_due(store, *state);
    });
}

std::vector<std::string> tenants_with_old_merges() {
    return tenants_where(
        [](pg::Store& store, TenantId tenant) { return merge_due(store, tenant).has_value(); });
}

void compact_log(std::string_view tenant) {
    write_tenant(tenant, Right::Own, Hold::Write, IfMissing::Skip,
                 [](Writer& writer) { compact(writer.store(), writer.tenant().id); });
}

void verify(std::optional<std::string_view> only, const ReportProblem& report) {
    only ? require_right(Right::Inspect, *only) : require_right_on_some_tenant(Right::Inspect);
    pg::Store store(pg::Access::Read);
    inspect_tenants(store, only ? std::optional(pg::Texts{only}) : std::nullopt, [&](const Tenant& tenant) {
        const auto report_own = [&](const std::string& problem) { report(tenant.name, problem); };
        const std::vector<std::string> problems = problems_of(store, tenant);
        std::ranges::for_each(problems, report_own);
        if (problems.empty() && tenant.has_rules && tenant.takes_writes()) {
            read_tenant(store, tenant.name,
                        [&](Reader& reader) { report_broken_groups(reader, report_own); });
        }
    });
    if (!only && has_right_on_all_tenants(Right::Inspect)) {
        find_orphans(store, [&](std::string_view table, TenantId id) {
            report(std::nullopt,
                   concat("table ", in_quotes(table), " has rows of tenant ", id, ", which does not exist"));
        });
    }
    store.close();
}

}  // namespace tagging
