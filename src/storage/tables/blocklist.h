// Looking names up in a tenant's blocklist.
#pragma once

#include "storage/tables/moderation.h"

namespace tagging {

// The prefixes `ad` and `ad-` have one identity. Whichever is blocked second has this after it in its key.
// Only a row's spelling says which of the two it is.
inline constexpr char kSecondPrefixMark = ' ';

// `identity` is that of `name`.
bool is_blocked(pg::Store& store, const Tenant& tenant, std::string_view identity, std::string_view name);

// The row that says the same as an entry, in any spelling.
std::optional<BlockedName> find_blocked(pg::Store& store, TenantId tenant, const BlockedName& entry);

}  // namespace tagging
