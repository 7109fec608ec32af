#include "service/policy/rate_limit.h"

#include "storage/tables/moderation.h"
#include "storage/tenants/tenants.h"

namespace tagging {
namespace {

constexpr Microseconds kSecond = 1'000'000;

// A bucket expires as a whole, so a tagging may be forgiven this part of a period early.
constexpr int kBucketsPerPeriod = 16;

}  // namespace

RateLimit::RateLimit(pg::Store& store, TenantId tenant, const Settings& settings)
    : store_(store),
      tenant_(tenant),
      limit_(settings.rate_limit.value()),
      period_(settings.rate_period_seconds.value() * kSecond),
      period_start_(current_time() - period_) {}

void RateLimit::spend(const std::string& actor, Microseconds time) {
    if (time <= period_start_) {
        return;
    }
    const auto [place, is_new] = by_actor_.try_emplace(actor);
    Spending& spending = place->second;
    if (is_new) {
        store_.scan<RateBucket>(pg::Where().is(tenant_, actor).after(period_start_),
                                [&](const RateBucket& bucket) { spending.before += bucket.taggings; });
    }
    if (spending.before + spending.now >= limit_) {
        throw Error(sqlstate::kRateLimit, concat("actor ", in_quotes(actor), " is tagging too fast"),
                    concat("The tenant allows ", limit_, " tags in ", period_ / kSecond, " seconds."),
                    "Try again later.");
    }
    ++spending.now;
}

void RateLimit::store(const std::string& actor, int32_t taggings) {
    const Microseconds now = current_time();
    for (RateBucket& bucket : store_.all<RateBucket>(pg::Where().is(tenant_, actor))) {
        if (bucket.opened_at <= period_start_ && store_.try_to_lock(bucket)) {
            store_.erase(bucket);
        } else if (bucket.opened_at > now - period_ / kBucketsPerPeriod && store_.try_to_lock(bucket)) {
            bucket.taggings += taggings;
            store_.update(bucket);
            return;
        }
    }
    RateBucket bucket{{}, tenant_, actor, now, MyProcPid, taggings};
    store_.insert(bucket);
}

void RateLimit::flush() {
    for (const auto& [actor, spending] : std::exchange(by_actor_, {})) {
        store(actor, spending.now);
    }
    store_.advance();
}

}  // namespace tagging
