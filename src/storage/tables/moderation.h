// The rows of the tables in sql/tables/40_rules.sql and 41_review.sql.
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

struct AllowedTag : pg::Stored {
    static inline const pg::TableName kTable{
        "allowed_tags", "tenant_id tag_id item_type", {"allowed_tags_pkey"}};
    static constexpr TagId kListItself = 0;

    TenantId tenant = 0;
    TagId tag = kListItself;
    std::string item_type;

    auto fields() { return std::tie(tenant, tag, item_type); }
};

struct RateBucket : pg::Stored {
    static inline const pg::TableName kTable{
        "tallies", "tenant_id actor opened_at opened_by taggings", {"tallies_pkey"}};

    TenantId tenant = 0;
    std::string actor;
    Microseconds opened_at = 0;
    int32_t opened_by = 0;
    int32_t taggings = 0;

    auto fields() { return std::tie(tenant, actor, opened_at, opened_by, taggings); }
};

struct Flag : pg::Stored {
    static inline const pg::TableName kTable{
        "flags", "tenant_id tag_id actor is_open reason", {"flags_pkey"}};

    TenantId tenant = 0;
    TagId tag = 0;
    std::string actor;
    bool is_open = true;
    std::optional<std::string> reason;

    auto fields() { return std::tie(tenant, tag, actor, is_open, reason); }
};

struct FlaggedTag : pg::Stored {
    static inline const pg::TableName kTable{
        "flagged_tags", "tenant_id tag_id queued_at", {"flagged_tags_pkey"}};

    TenantId tenant = 0;
    TagId tag = 0;
    Microseconds queued_at = 0;

    auto fields() { return std::tie(tenant, tag, queued_at); }
};

}  // namespace tagging
