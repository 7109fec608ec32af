// What grant_access has given: the ACLs and tenant lists of sql/service/90_rights.sql.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "pg/server.h"

namespace tagging {

inline constexpr std::array<std::string_view, 4> kLevelNames = {"read", "write", "curate", "inspect"};

struct Grant {
    Oid role;
    size_t level;                                     // in kLevelNames
    std::optional<std::vector<std::string>> tenants;  // none for every tenant
};

// As last committed, whatever the transaction's snapshot. The server reads its own privileges that way.
std::vector<Grant> read_grants();

// Replaces the role's grant of that level. Neither checks the caller's rights.
void store_grant(const Grant& grant);
void erase_grants(Oid role);

}  // namespace tagging
