// The entry points of sql/api/52_trends.sql.
#include "service/read/trends.h"

#include "api/arguments.h"
#include "service/read/taggings.h"

extern "C" {
#include <access/xact.h>
#include <utils/fmgrprotos.h>
#include <utils/timestamp.h>
}

namespace tagging {
namespace {

Period period_before(Microseconds end, pg::Raw interval, std::string_view name) {
    const Microseconds start = pg::call([&] {
        return DatumGetTimestampTz(
            DirectFunctionCall2(timestamptz_mi_interval, TimestampTzGetDatum(end), interval.datum));
    });
    if (start >= end) {
        throw Error(sqlstate::kBadArgument, concat(name, " must be positive"));
    }
    return {start, end};
}

// With no `until` it ends as the statement began. What the statement has tagged since is dated by the clock.
Period period_until(std::optional<Microseconds> until, pg::Raw length) {
    if (until && TIMESTAMP_NOT_FINITE(*until)) {
        throw Error(sqlstate::kBadArgument, "until must be finite", {}, "NULL stands for now.");
    }
    Period period = period_before(until.value_or(GetCurrentStatementStartTimestamp()), length, "period");
    if (!until) {
        period.overrun = std::max<Microseconds>(last_time_given() - period.end, 0);
    }
    return period;
}

}  // namespace

TAGGING_FUNCTION(trending) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto period_length = arguments.required<pg::Raw>("period");
    const auto baseline_length = arguments.required<pg::Raw>("baseline");
    const Period period = period_until(arguments.optional<Microseconds>(), period_length);
    const Period baseline = period_before(period.start, baseline_length, "baseline");
    const size_t limit = arguments.max_rows();
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.vocabulary_viewpoint(), [&](Visibility& visibility) {
        for (const Trend& trend : trending(visibility, period, baseline, limit)) {
            rows.add(trend.tag->slug, trend.tag->name, trend.items, trend.expected, trend.score);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(recent_taggings) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto length = arguments.required<pg::Raw>("period");
    const Period period = period_until(arguments.optional<Microseconds>(), length);
    pg::Rows rows(fcinfo);
    read_tenant(tenant, has_right(Right::Inspect, tenant) ? Right::Inspect : Right::Curate,
                [&](Reader& reader) {
                    for_each_tagging(
                        reader, period, [](ItemNumber) { return true; },
                        [&](const Item& item, const Tagging& tagging) {
                            const TagHead& root = reader.vocabulary.tag(tagging.tag);
                            rows.add(item.key, root.slug, root.name, state_name(root, tagging),
                                     kSourceNames[static_cast<size_t>(tagging.source)], tagging.actor,
                                     tagging.added_at);
                        });
                });
    return rows.finish();
}

}  // namespace tagging
