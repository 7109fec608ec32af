// The entry points of sql/api/90_rights.sql and sql/service/90_rights.sql.
#include "api/arguments.h"
#include "storage/tables/grants.h"

extern "C" {
#include <utils/acl.h>
}

namespace tagging {
namespace {

Oid read_role(ServiceArguments& arguments) {
    const auto name = arguments.required<std::string>("role");
    const Oid role = pg::call([&] { return get_role_oid(name.c_str(), true); });
    if (!OidIsValid(role)) {
        throw Error(sqlstate::kMissing, concat("role ", in_quotes(name), " does not exist"), {},
                    "Give the name as pg_roles shows it, without quotes.");
    }
    return role;
}

}  // namespace

TAGGING_FUNCTION(grant_access) {
    require_right_on_some_tenant(Right::Own);
    ServiceArguments arguments(fcinfo);
    Grant grant{read_role(arguments),
                index_of_word(arguments.required<std::string_view>("level"), kLevelNames, "level"),
                {}};
    if (const auto tenants = arguments.optional<pg::Texts>()) {
        grant.tenants.emplace();
        for (const std::optional<std::string_view>& tenant : *tenants) {
            if (!tenant) {
                throw Error(sqlstate::kNullArgument, "tenants must not contain nulls");
            }
            grant.tenants->emplace_back(check_tenant(*tenant));
        }
    }
    store_grant(grant);
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(revoke_access) {
    require_right_on_some_tenant(Right::Own);
    ServiceArguments arguments(fcinfo);
    erase_grants(read_role(arguments));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(list_access) {
    require_right_on_some_tenant(Right::Own);
    pg::Rows rows(fcinfo);
    for (const Grant& grant : read_grants()) {
        const std::string_view role = pg::call([&] { return GetUserNameFromId(grant.role, false); });
        rows.add(role, kLevelNames[grant.level], grant.tenants);
    }
    return rows.finish();
}

}  // namespace tagging
