#include "service/upkeep/transfer.h"

#include "service/events/event_erasure.h"
#include "service/events/events.h"
#include "service/write/settings.h"
#include "storage/tables/row_checks.h"

namespace tagging {
namespace {

void write_alone(std::string_view tenant, const std::function<void(Writer&)>& write) {
    write_tenant(tenant, Right::Own, Hold::Move, IfMissing::Create, write);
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
        check_rows(writer.store(), writer.tenant(), [&](const std::string& problem) {
            throw Error(sqlstate::kBadArgument,
                        concat("the export of tenant ", in_quotes(tenant), " is damaged"),
                        concat("In it, ", problem, "."));
        });
    });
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
    if (after == 0) {
        latest_seq();  // numbers every row
    }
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
