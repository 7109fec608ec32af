// The entry points of sql/api/34_fields.sql.
#include "service/write/fields.h"

#include "api/arguments.h"
#include "service/fields/definitions.h"

extern "C" {
#include <utils/builtins.h>
}

namespace tagging {

TAGGING_FUNCTION(define_field) {
    ServiceArguments arguments(fcinfo);
    const auto tenant = arguments.optional_tenant();
    const auto name = arguments.required<std::string_view>("field");
    const auto sql_type = arguments.required<Oid>("type");
    const std::optional<FieldType> type = field_type_for(sql_type);
    if (!type) {
        throw Error(sqlstate::kBadArgument,
                    concat("a field cannot have the type ", pg::call([&] {
                               return format_type_extended(sql_type, -1, FORMAT_TYPE_ALLOW_INVALID);
                           })),
                    "The types are bigint, float8, timestamptz, boolean, text and tsvector.");
    }
    PG_RETURN_BOOL(define_field(tenant, name, *type));
}

TAGGING_FUNCTION(drop_field) {
    ServiceArguments arguments(fcinfo);
    const auto tenant = arguments.optional_tenant();
    PG_RETURN_BOOL(drop_field(tenant, arguments.required<std::string_view>("field")));
}

TAGGING_FUNCTION(list_fields) {
    const auto name = ServiceArguments(fcinfo).optional_tenant();
    name ? require_right(Right::Read, *name) : require_right_on_some_tenant(Right::Read);
    pg::Store store(pg::Access::Read);
    const Tenant tenant =
        (name ? find_tenant(store, *name) : std::nullopt).value_or(missing_tenant(name.value_or("")));
    if (tenant.presence == Presence::Away) {
        fail_on_absence(tenant);
    }
    std::vector<Field> fields = usable_fields_of(store, tenant);
    store.close();
    std::ranges::sort(fields, {}, &Field::name);
    pg::Rows rows(fcinfo);
    for (const Field& field : fields) {
        rows.add(field.name, sql_type_of(field.type));
    }
    return rows.finish();
}

TAGGING_FUNCTION(set_fields) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view item = arguments.item();
    const pg::Json fields = pg::Json::of(arguments.required<pg::Raw>("fields"));
    const Placement placement{arguments.scope(), arguments.optional<bool>()};
    set_fields(tenant, item, fields, placement, arguments.actor());
    PG_RETURN_VOID();
}

}  // namespace tagging
