#include "service/access/rights.h"

#include <map>
#include <unordered_map>
#include <utility>

#include "pg/bridge.h"
#include "pg/catalog.h"
#include "storage/tables/grants.h"

extern "C" {
#include <catalog/pg_authid_d.h>
#include <utils/acl.h>
#include <utils/inval.h>
#include <utils/syscache.h>
}

namespace tagging {
namespace {

using Rights = unsigned;

constexpr Rights bit_of(Right right) {
    return 1U << static_cast<unsigned>(right);
}

constexpr Rights kEveryRight = ~0U;

// In the order of kLevelNames.
constexpr std::array<Rights, kLevelNames.size()> kRightsOfLevel = {
    bit_of(Right::Read),
    bit_of(Right::Read) | bit_of(Right::Write),
    bit_of(Right::Read) | bit_of(Right::Write) | bit_of(Right::Curate),
    bit_of(Right::Read) | bit_of(Right::Inspect),
};

// What one role may do, through all the roles that it inherits from.
struct Reach {
    Rights everywhere = 0;
    Rights somewhere = 0;
    std::map<std::string, Rights, std::less<>> by_tenant;
};

// Kept for each role, since a pooled connection or a definer function switches among them.
std::unordered_map<Oid, Reach> known_reaches;
bool outdated = false;

bool inherits_from(Oid role) {
    return pg::call([&] { return has_privs_of_role(GetUserId(), role); });
}

Reach find_reach() {
    if (inherits_from(ROLE_PG_DATABASE_OWNER)) {
        return {kEveryRight, kEveryRight, {}};
    }
    Reach reach;
    for (const Grant& grant : read_grants()) {
        if (!inherits_from(grant.role)) {
            continue;
        }
        const Rights rights = kRightsOfLevel[grant.level];
        if (!grant.tenants) {
            reach.everywhere |= rights;
            reach.somewhere |= rights;
            continue;
        }
        for (const std::string& tenant : *grant.tenants) {
            reach.by_tenant[tenant] |= rights;
            reach.somewhere |= rights;
        }
    }
    return reach;
}

void watch_catalogs() {
    for (const int catalog : {AUTHOID, AUTHMEMROLEMEM, DATABASEOID, PROCOID}) {
        pg::call([&] {
            CacheRegisterSyscacheCallback(
                catalog, [](Datum, int, uint32) { outdated = true; }, 0);
        });
    }
}

// A change that arrives while the grants are being read outdates the answer for the next call.
const Reach& callers_reach() {
    constexpr size_t kMaxKnownRoles = 1000;
    pg::require_matching_version();
    [[maybe_unused]] static const bool watching = (watch_catalogs(), true);
    if (std::exchange(outdated, false) || known_reaches.size() > kMaxKnownRoles) {
        known_reaches.clear();
    }
    if (const auto known = known_reaches.find(GetUserId()); known != known_reaches.end()) {
        return known->second;
    }
    Reach reach = find_reach();
    return known_reaches[GetUserId()] = std::move(reach);
}

[[noreturn]] void refuse(Right right, const std::string& what) {
    const std::string message = concat("permission denied for ", what);
    if (right == Right::Own) {
        throw Error(sqlstate::kNoRight, message, "Only superusers and the database's owner may do this.");
    }
    const char* role = pg::call([] { return GetUserNameFromId(GetUserId(), false); });
    throw Error(sqlstate::kNoRight, message,
                concat("Role ", in_quotes(role), " lacks the level ",
                       in_quotes(kLevelNames.at(static_cast<size_t>(right))), "."),
                "The database's owner can give it with tagging.grant_access.");
}

}  // namespace

bool has_right(Right right, std::string_view tenant) {
    const Reach& reach = callers_reach();
    if ((reach.everywhere & bit_of(right)) != 0) {
        return true;
    }
    const auto listed = reach.by_tenant.find(tenant);
    return listed != reach.by_tenant.end() && (listed->second & bit_of(right)) != 0;
}

void require_right(Right right, std::string_view tenant) {
    if (!has_right(right, tenant)) {
        refuse(right, concat("tenant ", in_quotes(tenant)));
    }
}

bool has_right_on_all_tenants(Right right) {
    return (callers_reach().everywhere & bit_of(right)) != 0;
}

void require_right_on_all_tenants(Right right) {
    if (!has_right_on_all_tenants(right)) {
        refuse(right, "a call that reaches every tenant");
    }
}

void require_right_on_some_tenant(Right right) {
    if ((callers_reach().somewhere & bit_of(right)) == 0) {
        refuse(right, "the tagging service");
    }
}

}  // namespace tagging
