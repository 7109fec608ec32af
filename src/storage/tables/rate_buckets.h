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

    int64_t count_after(std::string_view actor, Microseconds time) {
        int64_t count = 0;
        store_.scan<RateBucket>(own().is(actor).after(time),
                                [&](const RateBucket& bucket) { count += bucket.taggings; });
        return count;
    }

    // Also deletes the actor's buckets that have expired.
    void add(const std::string& actor, int32_t taggings, Microseconds now, Microseconds period,
             Microseconds expired_through) {
        // A bucket expires as a whole, so a tagging may stop counting this part of a period early.
        constexpr int kBucketsPerPeriod = 16;
        for (RateBucket& bucket : store_.all<RateBucket>(own().is(actor))) {
            if (bucket.opened_at <= expired_through && store_.try_to_lock(bucket)) {
                store_.erase(bucket);
            } else if (bucket.opened_at > now - period / kBucketsPerPeriod && store_.try_to_lock(bucket)) {
                bucket.taggings += taggings;
                store_.update(bucket);
                return;
            }
        }
        RateBucket bucket{{}, tenant_, actor, now, MyProcPid, taggings};
        store_.insert(bucket);
    }
};

}  // namespace tagging
