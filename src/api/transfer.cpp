// The entry points of sql/service/63_transfer.sql and 64_moves.sql.
#include "service/upkeep/transfer.h"

#include "api/arguments.h"
#include "service/upkeep/erasure.h"

namespace tagging {
namespace {

SomeRows rows_in(ServiceArguments& arguments) {
    SomeRows rows{arguments.required<std::string_view>("part"), {}};
    for (const pg::Raw place : arguments.required<std::vector<pg::Raw>>("places")) {
        rows.places.push_back(*reinterpret_cast<ItemPointer>(DatumGetPointer(place.datum)));
    }
    return rows;
}

}  // namespace

TAGGING_FUNCTION(hold_alone) {
    PG_RETURN_INT32(hold_alone(ServiceArguments(fcinfo).tenant()));
}

TAGGING_FUNCTION(check_loaded_rows) {
    check_loaded_rows(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(unindex_old_rows) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    unindex_old_rows(tenant, rows_in(arguments));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(index_new_rows) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    index_new_rows(tenant, rows_in(arguments));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(check_new_chains) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    check_new_chains(tenant, arguments.required<std::vector<TagId>>("tags"));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(forget_in_copy) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    forget_in_copy(tenant, arguments.required<std::string_view>("actor"));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(check_route) {
    check_route(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(drop_events) {
    drop_events(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(announce_import) {
    announce_import(ServiceArguments(fcinfo).tenant());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(packed_events) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    pg::Rows rows(fcinfo);
    visit_packed_events(tenant, arguments.required<Seq>("after"),
                        [&](Seq last_seq, const OutboxRow& row) { rows.add(last_seq, row.at, row.events); });
    return rows.finish();
}

TAGGING_FUNCTION(append_events) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto at = arguments.required<Microseconds>("at");
    append_packed_events(tenant, at, arguments.required<std::string_view>("events"));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(erase_moved_tenant) {
    PG_RETURN_BOOL(erase_moved_tenant(ServiceArguments(fcinfo).tenant()));
}

}  // namespace tagging
