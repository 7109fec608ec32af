// The table of consumers.
#pragma once

#include "storage/outbox/outbox.h"

namespace tagging {

// The owner is known by its OID, so a new role with the name of a dropped one gets nothing. An OID means
// nothing in another cluster. There the name counts, until the next acknowledgement stores the new OID.
struct Consumer : pg::Stored {
    static inline const pg::TableName kTable{
        "consumers", "name owner created_at acked_seq acked_at owner_oid owner_cluster", {"consumers_pkey"}};

    std::string name;
    std::string owner;
    Microseconds created_at = 0;
    std::optional<Seq> acked_seq;
    std::optional<Microseconds> acked_at;
    std::optional<Oid> owner_oid;
    std::optional<int64_t> owner_cluster;  // a system identifier

    auto fields() { return std::tie(name, owner, created_at, acked_seq, acked_at, owner_oid, owner_cluster); }

    [[nodiscard]] bool is_owned_by_caller() const;

    // The last known name, if the role was dropped.
    [[nodiscard]] std::string current_owner_name() const;
};

std::optional<Consumer> find_consumer(pg::Store& store, std::string_view name);
std::vector<Consumer> all_consumers(pg::Store& store);

// A new consumer belongs to the caller. This does not wait for a transaction that is adding the same one.
void add_consumer_unless_taken(pg::Store& store, std::string_view name);

Consumer lock_or_add_consumer(pg::Store& store, std::string_view name);

// The consumer must be locked.
void store_ack(pg::Store& store, Consumer& consumer, Seq seq);

// `check` may throw to keep the consumer. Returns false if there was none.
bool erase_consumer(pg::Store& store, std::string_view name,
                    const std::function<void(const Consumer&)>& check);

}  // namespace tagging
