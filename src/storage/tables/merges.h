// The rows of the table in sql/tables/30_merges.sql.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

enum class MergeState : int16_t {
    Open,      // it can be undone until it is too old
    Sealed,    // its taggings are being re-pointed
    Finished,  // they have been, or were deleted
    Undone,
};

struct Merge : pg::Stored {
    static inline const pg::TableName kTable{
        "merges", "tenant_id id from_id into_id merged_at state", {"merges_pkey", "merges_in_force"}};
    static constexpr int kInForce = 1;  // those that are open or sealed

    TenantId tenant = 0;
    int32_t id = 0;
    TagId from = 0;
    TagId into = 0;
    Microseconds merged_at = 0;
    MergeState state = MergeState::Open;

    auto fields() { return std::tie(tenant, id, from, into, merged_at, state); }
};

}  // namespace tagging
