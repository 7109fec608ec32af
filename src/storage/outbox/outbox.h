// The outbox, and the numbers that its rows get once they have committed.
//
// A row's id is drawn before commit, so a reader that followed ids would skip rows. Readers follow numbers
// instead, which one transaction at a time gives to the rows that it sees. They lie in a table of their own,
// so that numbering never waits for a row of the outbox.
#pragma once

#include "core/records/event.h"
#include "storage/tables/tables.h"

namespace tagging {

using Seq = int64_t;

// The events of one row of the outbox have the `count` numbers up to `last_seq`.
struct NumberedRow : pg::Stored {
    static inline const pg::TableName kTable{"event_numbers",
                                             "last_seq outbox_id count tenant_hash",
                                             {"event_numbers_pkey", "event_numbers_by_tenant"}};
    static constexpr int kByTenant = 1;

    Seq last_seq = 0;
    int64_t outbox_id = 0;
    int32_t count = 0;
    int32_t tenant_hash = 0;

    auto fields() { return std::tie(last_seq, outbox_id, count, tenant_hash); }
};

void append_to_outbox(pg::Store& store, std::string_view tenant, Microseconds at, const EventPacker& events);

// The numbered rows that end after a number, in order: all, or a tenant's among a few others.
pg::Where numbered_after(Seq after, std::optional<std::string_view> tenant = {});

// Visits the rows that have no numbers yet, by id, until `visit` returns false.
void scan_unnumbered(pg::Store& store, const std::function<bool(OutboxHead&)>& visit);

// The ids of a tenant's rows, numbered or not, in order. A few may be another tenant's, or gone.
std::vector<int64_t> outbox_ids_of(pg::Store& store, std::string_view tenant);

// Numbers a bounded batch of rows, and returns true if there may be more. Nobody else can number rows until
// the transaction ends.
bool number_rows();

// True if this transaction has called number_rows.
bool is_numbering();

// Numbers for rows of this transaction, which are stored nowhere. After commit the rows get higher ones.
std::vector<NumberedRow> number_provisionally(std::span<const OutboxHead> rows);

// The highest number that is stored, or 0.
Seq last_stored_seq(pg::Store& store);

// True if a reader may have been given that number.
bool has_been_drawn(pg::Store& store, Seq seq);

// The highest number whose event was pruned, or 0.
Seq pruned_through(pg::Store& store);

// Deletes a bounded batch of the oldest events, as far as they are that old and within that number. Returns
// true if there may be more.
bool prune_outbox(pg::Store& store, Microseconds written_before, Seq through);

}  // namespace tagging
