// The outbox, and the numbers that its rows get once they have committed.
//
// A row's id is drawn before commit, so a reader that followed ids would skip rows. Readers follow numbers
// instead, which one transaction at a time gives to the rows that it sees. The numbers have their own table,
// so that numbering never waits for a row of the outbox.
#pragma once

#include "core/base/number_ranges.h"
#include "core/records/event.h"
#include "storage/outbox/event_seqs.h"
#include "storage/tables/tables.h"

namespace tagging {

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

// True on a standby or a logical subscriber, where events and consumers come from another server.
bool events_are_replicated();

// Throws 55000 on a logical subscriber.
void require_own_events();

void append_to_outbox(pg::Store& store, std::string_view tenant, Microseconds at, const EventPacker& events);

// The id of the newest row that the store shows, or 0.
int64_t last_outbox_id(pg::Store& store);

// Visits the numbered rows that end after a number, in order, until `visit` returns false. With a tenant,
// it visits that tenant's rows and a few others.
void scan_numbered(pg::Store& store, Seq after, std::optional<std::string_view> tenant,
                   const std::function<bool(const NumberedRow&)>& visit);

// None if the events were deleted with their tenant, or rolled back to a savepoint.
std::optional<OutboxRow> events_of(pg::Store& store, const NumberedRow& numbered);

// True if another transaction has committed a row, up to that id, that has no numbers yet.
bool has_committed_unnumbered_rows(pg::Store& store, int64_t last_id);

std::vector<OutboxHead> unnumbered_rows(pg::Store& store, NumberRange ids);

// Passes the packed events of each of a tenant's rows to `rewrite`, oldest first. It returns as many events
// to replace them, an empty string to delete the row, or nothing to keep it. To change any, the tenant must
// have no other writer.
void rewrite_events_of(pg::Store& store, std::string_view tenant,
                       const std::function<std::optional<std::string>(std::string_view)>& rewrite);

// Numbers a bounded batch of rows, and returns true if there may be more. Nobody else can number rows until
// the transaction ends.
bool number_rows();

// True if this transaction has called number_rows.
bool is_numbering();

// Readers take turns here, so that those that arrive together can share one worker.
void one_reader_at_a_time(pg::Store& store, const std::function<void()>& start_worker);

// Numbers for rows of this transaction, which are stored nowhere. After commit the rows get higher ones.
std::vector<NumberedRow> number_provisionally(pg::Store& store, std::span<const OutboxHead> rows);

// The highest number that is stored, or 0.
Seq last_stored_seq(pg::Store& store);

// The highest number whose event was pruned, or 0.
Seq pruned_through(pg::Store& store);

// Deletes a bounded batch of the oldest events. It stops at the first that is newer than `written_before` or
// numbered after `through`. Returns true if there may be more.
bool prune_outbox(pg::Store& store, Microseconds written_before, Seq through);

}  // namespace tagging
