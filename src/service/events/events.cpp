#include "service/events/events.h"

#include <algorithm>

#include "core/base/json.h"
#include "service/access/rights.h"
#include "service/events/consumers.h"
#include "service/events/event_numbering.h"

extern "C" {
#include <utils/datetime.h>
#include <utils/json.h>
}

namespace tagging {
namespace {

// As to_json writes it in UTC.
std::string time_in_json(Microseconds time) {
    std::array<char, MAXDATELEN + 1> text{};
    const int offset = 0;
    pg::call([&] { JsonEncodeDateTime(text.data(), Int64GetDatum(time), TIMESTAMPTZOID, &offset); });
    return text.data();
}

// Visits the stored and the provisional numbers as one series, until `visit` returns false.
void scan_stored_and_own(pg::Store& store, Seq after, std::optional<std::string_view> tenant,
                         const std::function<bool(const NumberedRow&)>& visit) {
    const std::vector<NumberedRow>& own = own_numbered_rows();
    auto next_own = std::ranges::upper_bound(own, after, {}, &NumberedRow::last_seq);
    bool more = true;
    const auto visit_own_before = [&](Seq seq) {
        for (; more && next_own != own.end() && next_own->last_seq < seq; ++next_own) {
            more = visit(*next_own);
        }
        return more;
    };
    scan_numbered(store, after, tenant, [&](const NumberedRow& row) {
        return more = visit_own_before(row.last_seq) && visit(row);
    });
    visit_own_before(INT64_MAX);
}

void check_not_pruned(pg::Store& store, Seq seq) {
    if (const Seq pruned = pruned_through(store); seq < pruned) {
        throw Error(sqlstate::kBadArgument, concat("the events after ", seq, " have been pruned"),
                    concat("Events up to ", pruned, " are gone."),
                    "Start again from the views. A named consumer keeps its events from being pruned.");
    }
}

}  // namespace

void check_position(pg::Store& store, Seq seq) {
    if (seq < 0) {
        throw Error(sqlstate::kBadArgument, "an event's number cannot be negative");
    }
    if (!was_given(store, seq, last_stored_seq(store))) {
        throw Error(sqlstate::kBadArgument, concat("this database has given no event the number ", seq),
                    "The number is another database's, or its event was lost in a failover or a restore.",
                    "Start again from the views.");
    }
    check_not_pruned(store, seq);
}

void read_events(const EventRequest& request,
                 const std::function<void(Seq, const OutboxHead&, const Event&)>& visit) {
    if (request.tenant) {
        require_right(Right::Inspect, *request.tenant);
    } else {
        require_right_on_some_tenant(Right::Inspect);
    }
    const std::optional<Seq> acknowledged = request.consumer ? join_as(*request.consumer) : std::nullopt;

    pg::Store store(pg::Access::Read);
    store.see_latest();
    Seq position = request.after.value_or(acknowledged ? *acknowledged : pruned_through(store));
    check_position(store, position);

    size_t wanted = request.max_rows;
    const auto deliver = [&](const NumberedRow& numbered) {
        const auto row = events_of(store, numbered);
        if (row && request.tenant.value_or(row->tenant) == row->tenant &&
            has_right(Right::Inspect, row->tenant)) {
            Seq seq = numbered.last_seq - numbered.count;
            unpack_events(row->events, [&](const Event& event) {
                if (++seq > position && wanted > 0) {
                    --wanted;
                    visit(seq, *row, event);
                }
            });
        }
        position = numbered.last_seq;
        return wanted > 0;
    };
    for (EventNumberer numberer(store);;) {
        scan_stored_and_own(store, position, request.tenant, deliver);
        position = std::max(position, last_stored_seq(store));
        if (wanted == 0 || !numberer.number_more()) {
            break;
        }
        check_not_pruned(store, position);
    }
    store.close();
}

std::string detail_of(const Event& event) {
    if (!event.tagging) {
        return std::string(event.detail.value_or("{}"));
    }
    const TaggingDetail& detail = *event.tagging;
    JsonObject json;
    json.add("tag_id", detail.tag_id)
        .add("name", detail.name)
        .add("scope", detail.scope.empty() ? std::nullopt : std::optional(detail.scope))
        .add("restricted", detail.restricted)
        .add("source", kSourceNames[static_cast<size_t>(detail.source)])
        .add("state", detail.state)
        .add("added_by", detail.added_by)
        .add("added_at", time_in_json(detail.added_at))
        .add("confidence", detail.confidence);
    if (detail.item_created_at) {
        json.add("item_created_at", time_in_json(*detail.item_created_at));
    }
    return json.text();
}

Seq latest_seq() {
    require_right_on_some_tenant(Right::Inspect);
    pg::Store store(pg::Access::Read);
    store.see_latest();
    for (EventNumberer numberer(store); numberer.number_more();) {
    }
    const std::vector<NumberedRow>& own = own_numbered_rows();
    const Seq latest = std::max(last_stored_seq(store), own.empty() ? 0 : own.back().last_seq);
    store.close();
    return latest;
}

}  // namespace tagging
