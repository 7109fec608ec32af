#include "model/rights.h"

#include "pg/bridge.h"

extern "C" {
#include <catalog/pg_authid_d.h>
#include <utils/acl.h>
}

namespace tagging {
namespace {

bool owns_database() {
    return pg::call([] { return has_privs_of_role(GetUserId(), ROLE_PG_DATABASE_OWNER); });
}

void require_ownership() {
    if (!owns_database()) {
        throw Error(sqlstate::kNoRight, "permission denied for the tagging model");
    }
}

}  // namespace

void require_right(Right /*right*/, std::string_view /*tenant*/) {
    require_ownership();
}

void require_right_on_all_tenants(Right /*right*/) {
    require_ownership();
}

void require_right_on_some_tenant(Right /*right*/) {
    require_ownership();
}

bool has_right(Right /*right*/, std::string_view /*tenant*/) {
    return owns_database();
}

}  // namespace tagging
