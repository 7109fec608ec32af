// The entry points of sql/api/53_groups.sql and sql/service/53_groups.sql.
#include "service/vocabulary/groups.h"

#include "api/arguments.h"

namespace tagging {

TAGGING_FUNCTION(define_group) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto prefix = arguments.required<std::string_view>("prefix");
    const bool rejects = arguments.word<bool>(kConflictNames, "on_conflict");
    const bool resolve = arguments.flag();
    PG_RETURN_INT64(define_group(tenant, prefix, rejects, resolve, arguments.actor()));
}

TAGGING_FUNCTION(drop_group) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto prefix = arguments.required<std::string_view>("prefix");
    PG_RETURN_BOOL(drop_group(tenant, prefix, arguments.actor()));
}

TAGGING_FUNCTION(group_rows) {
    pg::Rows rows(fcinfo);
    read_tenant(ServiceArguments(fcinfo).tenant(), Right::Inspect, [&](Reader& reader) {
        for (const Group& group : reader.groups.all()) {
            rows.add(group.spelling, group.on_conflict());
        }
    });
    return rows.finish();
}

}  // namespace tagging
