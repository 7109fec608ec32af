#include "storage/tables/grants.h"

#include <algorithm>

#include "pg/function.h"
#include "pg/store.h"

extern "C" {
#include <catalog/pg_proc.h>
#include <utils/acl.h>
#include <utils/array.h>
#include <utils/catcache.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

namespace tagging {
namespace {

struct TenantList : pg::Stored {
    static inline const pg::TableName kTable{"tenant_lists", "role level tenants", {"tenant_lists_pkey"}};

    Oid role = InvalidOid;
    std::string level;
    std::vector<std::string> tenants;

    auto fields() { return std::tie(role, level, tenants); }
};

// The roles that the marker was granted to by name.
std::vector<Oid> holders_of(std::string_view marker) {
    const Oid function = pg::internal_function(concat("granted_", marker));
    Oid owner = InvalidOid;
    const Acl* acl = pg::call([&]() -> Acl* {
        HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
        if (!HeapTupleIsValid(row)) {
            return nullptr;
        }
        owner = reinterpret_cast<Form_pg_proc>(GETSTRUCT(row))->proowner;
        bool null = false;
        const Datum stored = SysCacheGetAttr(PROCOID, row, Anum_pg_proc_proacl, &null);
        Acl* copy = null ? nullptr : DatumGetAclPCopy(stored);
        ReleaseSysCache(row);
        return copy;
    });
    std::vector<Oid> roles;
    for (int i = 0; acl != nullptr && i < ACL_NUM(acl); ++i) {
        if (const Oid role = ACL_DAT(acl)[i].ai_grantee; role != owner && role != ACL_ID_PUBLIC) {
            roles.push_back(role);
        }
    }
    return roles;
}

std::vector<TenantList> latest_tenant_lists() {
    pg::Store store(pg::Access::Read);
    const Oid table = store.relation<TenantList>().oid();
    Snapshot latest = pg::call([&] { return RegisterSnapshot(GetCatalogSnapshot(table)); });
    std::vector<TenantList> lists = store.all<TenantList>(pg::Where().under(latest));
    store.close();
    pg::call([&] { UnregisterSnapshot(latest); });
    return lists;
}

void set_access(Oid role, std::optional<std::string_view> level,
                const std::optional<std::vector<std::string>>& tenants) {
    constexpr std::array<Oid, 3> kTypes = {REGROLEOID, TEXTOID, TEXTARRAYOID};
    const Oid function = pg::internal_function("set_access", kTypes);
    const std::array arguments = {pg::to_datum(role), pg::to_datum(level), pg::to_datum(tenants)};
    pg::call_function(function, arguments);
}

}  // namespace

std::vector<Grant> read_grants() {
    const std::vector<Oid> listed = holders_of("lists");
    std::vector<TenantList> lists = listed.empty() ? std::vector<TenantList>() : latest_tenant_lists();
    std::vector<Grant> grants;
    for (size_t level = 0; level < kLevelNames.size(); ++level) {
        for (const Oid role : holders_of(kLevelNames[level])) {
            grants.push_back({role, level, std::nullopt});
        }
        for (TenantList& list : lists) {
            if (list.level == kLevelNames[level] && std::ranges::count(listed, list.role) > 0) {
                grants.push_back({list.role, level, std::move(list.tenants)});
            }
        }
    }
    return grants;
}

void store_grant(const Grant& grant) {
    set_access(grant.role, kLevelNames.at(grant.level), grant.tenants);
}

void erase_grants(Oid role) {
    set_access(role, std::nullopt, std::nullopt);
}

}  // namespace tagging
