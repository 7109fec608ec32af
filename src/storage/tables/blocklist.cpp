#include "storage/tables/blocklist.h"

#include <algorithm>

#include "core/names/name.h"

namespace tagging {

bool is_blocked(pg::Store& store, const Tenant& tenant, std::string_view identity, std::string_view name) {
    if (!tenant.has_rules) {
        return false;
    }
    if (store.find<BlockedName>(pg::Where().is(tenant.id, false, identity))) {
        return true;
    }
    // A blocked prefix of the identity is also a prefix of the nearest entry before it. No key lies between
    // a text with the mark and that text with the byte after the mark.
    constexpr char kAfterMark = kSecondPrefixMark + 1;
    std::string end = std::string(identity) + kAfterMark;
    while (const auto nearest =
               store.find<BlockedName>(pg::Where().is(tenant.id, true).before(end).backward())) {
        const Prefix prefix = Prefix::of_typed(nearest->spelling);
        if (prefix.matches(slug_of(name))) {
            return true;
        }
        const std::string shared(identity.begin(), std::ranges::mismatch(identity, prefix.identity).in1);
        end = std::min(nearest->identity, shared + kAfterMark);
    }
    return false;
}

std::optional<BlockedName> find_blocked(pg::Store& store, TenantId tenant, const BlockedName& entry) {
    if (!entry.is_prefix) {
        return store.find<BlockedName>(pg::Where().is(tenant, false, entry.identity));
    }
    for (const std::string& key : {entry.identity, entry.identity + kSecondPrefixMark}) {
        std::optional<BlockedName> row = store.find<BlockedName>(pg::Where().is(tenant, true, key));
        if (row && Prefix::of_typed(row->spelling) == Prefix::of_typed(entry.spelling)) {
            return row;
        }
    }
    return std::nullopt;
}

}  // namespace tagging
