// The table that counts each actor's recent taggings, for the rate limit.
//
// An actor's count is spread over buckets. A writer adds to a fresh one that nobody holds, or else opens
// another, so it never waits. It does not see what open transactions have added: the count is approximate.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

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

class RateBuckets : TenantTable {
  public:
    using TenantTable::TenantTable;

    int64_t count_after(std::string_view actor, Microseconds time);

    // Also deletes the actor's buckets that have expired.
    void add(const std::string& actor, int32_t taggings, Microseconds now, Microseconds period,
             Microseconds expired_through);

  private:
    std::optional<RateBucket> held_bucket(std::string_view actor);
};

}  // namespace tagging
