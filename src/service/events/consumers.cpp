#include "service/events/consumers.h"

#include <algorithm>

#include "service/events/events.h"
#include "service/write/writer.h"

extern "C" {
#include <access/xact.h>
}

namespace tagging {
namespace {

std::string current_role() {
    return pg::call([] { return GetUserNameFromId(GetUserId(), false); });
}

bool is_open(const Consumer& consumer) {
    return has_right_on_all_tenants(Right::Inspect) || consumer.owner == current_role();
}

const Consumer& check_open(const Consumer& consumer) {
    if (!is_open(consumer)) {
        throw Error(sqlstate::kNoRight, concat("permission denied for consumer ", in_quotes(consumer.name)),
                    "Another role made it.");
    }
    return consumer;
}

Consumer new_consumer(std::string_view name) {
    return {{}, std::string(name), current_role(), current_time(), {}, {}};
}

}  // namespace

std::optional<Seq> join_as(std::string_view name) {
    pg::Store store(XactReadOnly ? pg::Access::Read : pg::Access::Write);
    const std::optional<Consumer> consumer = store.find<Consumer>(pg::Where().is(name));
    if (!consumer && !XactReadOnly) {
        // A read does not wait for another that is making the same consumer.
        Consumer made = new_consumer(name);
        store.in_turn<Consumer>(0, [&] {
            if (!store.is_taken<Consumer>(pg::Where().is(name))) {
                store.insert(made);
            }
        });
    }
    store.close();
    return consumer ? check_open(*consumer).acked_seq : std::nullopt;
}

void ack_events(std::string_view name, Seq seq) {
    require_right_on_some_tenant(Right::Inspect);
    require_writable();
    pg::Store store(pg::Access::Write);
    std::optional<Consumer> consumer;
    while (!(consumer = store.find_and_lock<Consumer>(pg::Where().is(name)))) {
        Consumer made = new_consumer(name);
        store.insert_if_absent<Consumer>(0, pg::Where().is(name), [&] { store.insert(made); });
    }
    if (!check_open(*consumer).acked_seq || seq < 0 || seq > *consumer->acked_seq) {
        check_position(store, seq);
        consumer->acked_seq = seq;
        consumer->acked_at = current_time();
        store.update(*consumer);
    }
    store.close();
}

bool drop_consumer(std::string_view name) {
    require_right_on_some_tenant(Right::Inspect);
    require_writable();
    pg::Store store(pg::Access::Write);
    const auto consumer = store.find_and_lock<Consumer>(pg::Where().is(name), LockTupleExclusive);
    if (consumer) {
        store.erase(check_open(*consumer));
    }
    store.close();
    return consumer.has_value();
}

std::vector<Consumer> open_consumers(pg::Store& store) {
    require_right_on_some_tenant(Right::Inspect);
    std::vector<Consumer> consumers = store.all<Consumer>(pg::Where());
    std::erase_if(consumers, [](const Consumer& consumer) { return !is_open(consumer); });
    return consumers;
}

Seq acked_by_all(pg::Store& store) {
    Seq least = INT64_MAX;
    store.scan<Consumer>(pg::Where(), [&](const Consumer& consumer) {
        least = std::min(least, consumer.acked_seq.value_or(0));
    });
    return least;
}

}  // namespace tagging
