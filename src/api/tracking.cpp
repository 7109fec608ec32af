// The entry points of sql/service/35_tracking.sql.
#include "api/arguments.h"
#include "service/tracking/row_triggers.h"
#include "service/tracking/schema_changes.h"
#include "service/tracking/track.h"

extern "C" {
#include <commands/event_trigger.h>
#include <commands/trigger.h>
}

namespace tagging {
namespace {

std::optional<std::string_view> name_in(std::optional<pg::Raw> name) {
    return name ? std::optional<std::string_view>(DatumGetCString(name->datum)) : std::nullopt;
}

}  // namespace

TAGGING_FUNCTION(track) {
    ServiceArguments arguments(fcinfo);
    TrackRequest request;
    request.table = arguments.required<Oid>("relation");
    request.tenant = arguments.optional_tenant();
    request.item_type = arguments.optional<std::string_view>();
    for (std::optional<std::string_view>& column : request.columns) {
        column = name_in(arguments.optional<pg::Raw>());
    }
    using Names = std::vector<std::optional<pg::Raw>>;
    for (const std::optional<pg::Raw> column : arguments.optional<Names>().value_or(Names())) {
        if (!column) {
            throw Error(sqlstate::kNullArgument, "field_columns must not contain nulls");
        }
        request.field_columns.push_back(name_in(column).value());
    }
    request.replica = arguments.flag();
    request.bypass_row_security = arguments.flag();
    request.unscoped = arguments.flag();
    track(request);
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(untrack) {
    ServiceArguments arguments(fcinfo);
    const Oid table = arguments.required<Oid>("relation");
    PG_RETURN_BOOL(untrack(table, arguments.flag()));
}

TAGGING_FUNCTION(tracked_table_rows) {
    pg::Rows rows(fcinfo);
    for (const SharedMapping& table : visible_tracked_tables()) {
        const auto column = [&](ColumnRole role) {
            return table->has(role) ? std::optional<std::string_view>(table->columns[role].name)
                                    : std::nullopt;
        };
        std::vector<std::string_view> columns;
        std::vector<std::string_view> fields;
        for (const MappedColumn& one : table->fields()) {
            columns.emplace_back(one.name);
            fields.emplace_back(one.field);
        }
        rows.add(table->table, table->tenant, table->item_type, column(kKeyColumn), column(kTenantColumn),
                 column(kTagsColumn), column(kScopeColumn), column(kRestrictedColumn), column(kCreatedColumn),
                 columns, table->replica, table->bypass_row_security, table->unscoped, fields);
    }
    return rows.finish();
}

TAGGING_FUNCTION(tracked_columns) {
    return PointerGetDatum(nullptr);
}

TAGGING_FUNCTION(follow_table) {
    if (!CALLED_AS_TRIGGER(fcinfo)) {
        throw Error(sqlstate::kBadTrigger, "follow_table must be called as a trigger");
    }
    pg::require_matching_version();
    follow_table(*reinterpret_cast<TriggerData*>(fcinfo->context));
    return PointerGetDatum(nullptr);
}

TAGGING_FUNCTION(follow_command) {
    if (!CALLED_AS_EVENT_TRIGGER(fcinfo)) {
        throw Error(sqlstate::kBadTrigger, "follow_command must be called as an event trigger");
    }
    follow_command(*reinterpret_cast<EventTriggerData*>(fcinfo->context));
    PG_RETURN_VOID();
}

}  // namespace tagging
