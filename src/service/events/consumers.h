// Named consumers: readers of events whose place the database keeps.
//
// A consumer is open to the role that made it, and to those who may inspect every tenant.
#pragma once

#include "storage/outbox/consumers.h"

namespace tagging {

// Returns what the consumer has acknowledged. Makes it if it is new and the transaction may write.
std::optional<Seq> join_as(std::string_view name);

// Never moves a consumer back.
void ack_events(std::string_view name, Seq seq);

// Returns false if there was none.
bool drop_consumer(std::string_view name);

// The consumers that the caller may use.
std::vector<Consumer> open_consumers(pg::Store& store);

// The number up to which no consumer needs events any longer.
Seq acked_by_all(pg::Store& store);

}  // namespace tagging
