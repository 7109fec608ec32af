// The table of a tenant's blocked names and prefixes.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

struct BlockedName : pg::Stored {
    static inline const pg::TableName kTable{
        "blocked_names", "tenant_id is_prefix identity spelling", {"blocked_names_pkey"}};

    TenantId tenant = 0;
    bool is_prefix = false;
    std::string identity;
    std::string spelling;

    auto fields() { return std::tie(tenant, is_prefix, identity, spelling); }
};

class Blocklist : TenantTable {
  public:
    using TenantTable::TenantTable;

    // `identity` is that of `name`.
    bool blocks(std::string_view identity, std::string_view name);
    // The row that says the same as an entry, in any spelling.
    std::optional<BlockedName> find(const BlockedName& entry);
    std::vector<BlockedName> all() { return store_.all<BlockedName>(own()); }

    // For an entry that find() does not find.
    void add(BlockedName entry);
    void erase(const BlockedName& row) { store_.erase(row); }

  private:
    std::optional<BlockedName> find_name(std::string_view identity);
};

}  // namespace tagging
