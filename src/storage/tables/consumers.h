// The rows of the table of consumers in sql/tables/26_event_tables.sql.
#pragma once

#include "storage/outbox/outbox.h"

namespace tagging {

struct Consumer : pg::Stored {
    static inline const pg::TableName kTable{
        "consumers", "name owner created_at acked_seq acked_at", {"consumers_pkey"}};

    std::string name;
    std::string owner;
    Microseconds created_at = 0;
    std::optional<Seq> acked_seq;
    std::optional<Microseconds> acked_at;

    auto fields() { return std::tie(name, owner, created_at, acked_seq, acked_at); }
};

}  // namespace tagging
