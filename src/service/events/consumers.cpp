#include "service/events/consumers.h"

#include <algorithm>

#include "service/events/events.h"
#include "service/write/writer.h"

extern "C" {
#include <access/xact.h>
}

namespace tagging {
namespace {

bool is_open(const Consumer& consumer) {
    return has_right_on_all_tenants(Right::Inspect) || consumer.is_owned_by_caller();
}

const Consumer& check_open(const Consumer& consumer) {
    if (!is_open(consumer)) {
        throw Error(sqlstate::kNoRight, concat("permission denied for consumer ", in_quotes(consumer.name)),
                    "Another role made it.");
    }
    return consumer;
}

void require_right_to_change_consumers() {
    require_right_on_some_tenant(Right::Inspect);
    require_writable();
    require_own_events();
}

}  // namespace

std::optional<Seq> join_as(std::string_view name) {
    const bool may_write = !XactReadOnly && !events_are_replicated();
    pg::Store store(may_write ? pg::Access::Write : pg::Access::Read);
    const std::optional<Consumer> consumer = find_consumer(store, name);
    if (!consumer && may_write) {
        add_consumer_unless_taken(store, name);
    }
    store.close();
    return consumer ? check_open(*consumer).acked_seq : std::nullopt;
}

void ack_events(std::string_view name, Seq seq) {
    require_right_to_change_consumers();
    pg::Store store(pg::Access::Write);
    Consumer consumer = lock_or_add_consumer(store, name);
    if (!check_open(consumer).acked_seq || seq < 0 || seq > *consumer.acked_seq) {
        check_position(store, seq);
        store_ack(store, consumer, seq);
    }
    store.close();
}

bool drop_consumer(std::string_view name) {
    require_right_to_change_consumers();
    pg::Store store(pg::Access::Write);
    const bool dropped = erase_consumer(store, name, check_open);
    store.close();
    return dropped;
}

std::vector<Consumer> open_consumers(pg::Store& store) {
    require_right_on_some_tenant(Right::Inspect);
    std::vector<Consumer> consumers = all_consumers(store);
    std::erase_if(consumers, [](const Consumer& consumer) { return !is_open(consumer); });
    return consumers;
}

Seq acked_by_all(pg::Store& store) {
    Seq least = INT64_MAX;
    for (const Consumer& consumer : all_consumers(store)) {
        least = std::min(least, consumer.acked_seq.value_or(0));
    }
    return least;
}

}  // namespace tagging
