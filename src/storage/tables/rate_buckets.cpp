#include "storage/tables/rate_buckets.h"

namespace tagging {

std::optional<RateBucket> RateBuckets::held_bucket(std::string_view actor) {
    std::optional<RateBucket> held = store_.last_updated<RateBucket>();
    return held && held->tenant == tenant_ && held->actor == actor ? held : std::nullopt;
}

// A search passes each version of the bucket that this transaction fills. So a transaction that has added
// much counts the other buckets only now and then.
int64_t RateBuckets::count_after(std::string_view actor, Microseconds time) {
    constexpr int32_t kTaggingsPerCount = 256;
    static std::tuple<TenantId, std::string, Microseconds, int32_t> counted_for;
    static int64_t in_others = 0;
    const std::optional<RateBucket> held = held_bucket(actor);
    const int32_t in_held = held && held->opened_at > time ? held->taggings : 0;
    const auto state =
        std::tuple(tenant_, std::string(actor), held ? held->opened_at : 0, in_held / kTaggingsPerCount);
    if (counted_for != state || in_held < kTaggingsPerCount) {
        int64_t in_all = 0;
        store_.scan<RateBucket>(own().is(actor).after(time),
                                [&](const RateBucket& bucket) { in_all += bucket.taggings; });
        in_others = in_all - in_held;
        counted_for = state;
    }
    return in_others + in_held;
}

void RateBuckets::add(const std::string& actor, int32_t taggings, Microseconds now, Microseconds period,
                      Microseconds expired_through) {
    // A bucket expires as a whole, so a tagging may stop counting this part of a period early.
    constexpr int kBucketsPerPeriod = 16;
    const auto try_to_add = [&](RateBucket& bucket) {
        const bool takes_more =
            bucket.opened_at > now - period / kBucketsPerPeriod && store_.try_to_lock(bucket);
        if (takes_more) {
            bucket.taggings += taggings;
            store_.update(bucket);
        }
        return takes_more;
    };
    if (std::optional<RateBucket> held = held_bucket(actor); held && try_to_add(*held)) {
        return;
    }
    for (RateBucket& bucket : store_.all<RateBucket>(own().is(actor))) {
        if (bucket.opened_at <= expired_through && store_.try_to_lock(bucket)) {
            store_.erase(bucket);
        } else if (try_to_add(bucket)) {
            return;
        }
    }
    RateBucket bucket{{}, tenant_, actor, now, MyProcPid, taggings};
    store_.insert(bucket);
}

}  // namespace tagging
