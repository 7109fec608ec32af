// The entry points of sql/service/61_events.sql.
#include "service/events/events.h"

#include "api/arguments.h"
#include "service/events/consumers.h"

namespace tagging {

TAGGING_FUNCTION(read_events) {
    ServiceArguments arguments(fcinfo);
    EventRequest request;
    request.after = arguments.optional<Seq>();
    if (const auto consumer = arguments.optional<std::string_view>()) {
        request.consumer = check_consumer(*consumer);
    }
    request.tenant = arguments.optional_tenant();
    request.max_rows = arguments.max_rows();

    pg::Rows rows(fcinfo);
    pg::Scratch scratch;
    read_events(request, [&](Seq seq, const OutboxHead& row, const Event& event) {
        scratch.run([&] {
            rows.add(seq, row.at, row.tenant, event.kind, event.item, event.tag, event.actor,
                     pg::jsonb_of(detail_of(event)));
        });
    });
    scratch.close();
    return rows.finish();
}

TAGGING_FUNCTION(latest_seq) {
    PG_RETURN_INT64(latest_seq());
}

TAGGING_FUNCTION(ack_events) {
    ServiceArguments arguments(fcinfo);
    const std::string_view consumer = check_consumer(arguments.required<std::string_view>("consumer"));
    ack_events(consumer,
               arguments.required<Seq>("seq", "There is nothing to acknowledge after an empty read."));
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(drop_consumer) {
    PG_RETURN_BOOL(
        drop_consumer(check_consumer(ServiceArguments(fcinfo).required<std::string_view>("consumer"))));
}

TAGGING_FUNCTION(consumer_rows) {
    pg::Rows rows(fcinfo);
    pg::Store store(pg::Access::Read);
    for (const Consumer& consumer : open_consumers(store)) {
        rows.add(consumer.name, consumer.acked_seq, consumer.acked_at, consumer.current_owner_name(),
                 consumer.created_at);
    }
    store.close();
    return rows.finish();
}

}  // namespace tagging
