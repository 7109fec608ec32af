#include "service/upkeep/transfer.h"

#include "service/events/event_erasure.h"
#include "service/events/events.h"
#include "service/write/settings.h"
#include "storage/index/verify.h"
#include "storage/tenants/routes.h"

namespace tagging {
namespace {

void write_alone(std::string_view tenant, const std::function<void(Writer&)>& write) {
    write_tenant(tenant, Right::Own, Hold::Move, IfMissing::Create, write);
}

auto refuse_damage_to(std::string_view tenant) {
    return [tenant](const std::string& problem) {
        throw Error(sqlstate::kBadArgument, concat("the export of tenant ", in_quotes(tenant), " is damaged"),
                    concat("In it, ", problem, "."));
    };
}

}  // namespace

TenantId hold_alone(std::string_view tenant) {
    TenantId id = 0;
    write_alone(tenant, [&](Writer& writer) { id = writer.tenant().id; });
    return id;
}

void check_loaded_rows(std::string_view tenant) {
    write_alone(tenant, [&](Writer& writer) {
        writer.store().see_latest();
        check_ranges(writer.settings());
        check_rows(writer.store(), writer.tenant(), refuse_damage_to(tenant));
    });
}

void unindex_old_rows(std::string_view tenant, const SomeRows& rows) {
    write_alone(tenant,
                [&](Writer& writer) { index_rows(writer.store(), rows, Sign::Remove, writer.changes()); });
}

void index_new_rows(std::string_view tenant, const SomeRows& rows) {
    write_alone(tenant, [&](Writer& writer) {
        check_ranges(writer.settings());
        check_some_rows(writer.store(), writer.tenant(), rows, refuse_damage_to(tenant));
        index_rows(writer.store(), rows, Sign::Add, writer.changes());
    });
}

void check_new_chains(std::string_view tenant, std::span<const TagId> tags) {
    write_alone(tenant, [&](Writer& writer) {
        check_chains_through(writer.store(), writer.tenant(), tags, refuse_damage_to(tenant));
    });
}

void forget_in_copy(std::string_view tenant, std::string_view actor) {
    write_alone(tenant, [&](Writer& writer) {
        scrub_actor_from_events(writer, actor, [](std::string_view) {});
        empty_log(writer.store(), writer.tenant().id);
    });
}

void check_route(std::string_view tenant) {
    pg::Store store(pg::Access::Read);
    require_route_to_here(store, tenant);
    store.close();
}

void drop_events(std::string_view tenant) {
    write_alone(tenant, drop_events_of_tenant);
}

void announce_import(std::string_view tenant) {
    write_alone(tenant, [](Writer& writer) { writer.emit({.kind = "tenant_imported"}); });
}

void visit_packed_events(std::string_view tenant, Seq after,
                         const std::function<void(Seq, const OutboxRow&)>& visit) {
    constexpr int kRowsInPage = 1000;
    require_right(Right::Own, tenant);
    latest_seq();  // numbers every row
    pg::Store store(pg::Access::Read);
    store.see_latest();
    int rows = 0;
    scan_numbered(store, after, tenant, [&](const NumberedRow& numbered) {
        const auto row = events_of(store, numbered);
        if (row && row->tenant == tenant) {
            visit(numbered.last_seq, *row);
            ++rows;
        }
        return rows < kRowsInPage;
    });
    store.close();
}

void append_packed_events(std::string_view tenant, Microseconds at, std::string_view packed) {
    require_right(Right::Own, tenant);
    require_writable();
    EventPacker events;
    unpack_events(packed, [&](const Event& event) { events.add(event); });
    pg::Store store(pg::Access::Write);
    if (events.count() > 0) {
        append_to_outbox(store, tenant, at, events);
    }
    store.close();
}

}  // namespace tagging
