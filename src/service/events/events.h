// Reading events in order.
#pragma once

#include "storage/outbox/outbox.h"

namespace tagging {

struct EventRequest {
    std::optional<Seq> after;
    std::optional<std::string_view> consumer;
    std::optional<std::string_view> tenant;
    size_t max_rows = 0;
};

// Visits what has committed, whatever the isolation level, and the transaction's own events.
void read_events(const EventRequest& request,
                 const std::function<void(Seq, const OutboxHead&, const Event&)>& visit);

// A JSON object.
std::string detail_of(const Event& event);

// A position after every event that has committed so far. On a replica, after every numbered one.
Seq latest_seq();

// Throws 22023 unless a reader can resume after that number.
void check_position(pg::Store& store, Seq seq);

}  // namespace tagging
