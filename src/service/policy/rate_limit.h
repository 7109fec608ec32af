// How many tags an actor may apply in a period.
//
// An actor's count is spread over buckets. A writer adds to a fresh one that nobody holds, or else opens
// another, so it never waits. It does not see what open transactions have added: the limit is approximate.
#pragma once

#include <map>

#include "storage/tables/tables.h"

namespace tagging {

class RateLimit {
  public:
    RateLimit(pg::Store& store, TenantId tenant, const Settings& settings);

    // Counts one tagging, unless it is dated before the period, or throws 53400.
    void spend(const std::string& actor, Microseconds time);

    // Stores what was spent.
    void flush();

  private:
    struct Spending {
        int64_t before = 0;
        int32_t now = 0;
    };

    void store(const std::string& actor, int32_t taggings);

    pg::Store& store_;
    TenantId tenant_;
    int32_t limit_;
    Microseconds period_;
    Microseconds period_start_;
    std::map<std::string, Spending> by_actor_;
};

}  // namespace tagging
