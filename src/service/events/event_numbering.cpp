#include "service/events/event_numbering.h"

#include <algorithm>

#include "pg/worker.h"

extern "C" {
#include <access/xact.h>

PGDLLEXPORT void tagging_numbering_worker(Datum /*unused*/);
}

namespace tagging {
namespace {

std::vector<NumberedRow>& own_rows() {
    static FullTransactionId owner = InvalidFullTransactionId;
    static std::vector<NumberedRow> rows;
    if (const FullTransactionId running = GetTopFullTransactionIdIfAny(); running.value != owner.value) {
        owner = running;
        rows = {};
    }
    return rows;
}

// Retries, because a slot held by a parallel query or by a worker that has just ended is soon free again.
void run_worker() {
    constexpr int kTries = 10;
    constexpr long kPauseMicroseconds = 10'000;
    for (int tries = 1; !pg::run_in_worker("tagging_numbering_worker", "tagging event numbering") &&
                        tries < kTries && max_worker_processes > 0;
         ++tries) {
        pg_usleep(kPauseMicroseconds);
        pg::check_for_interrupts();
    }
}

}  // namespace

EventNumberer::EventNumberer(pg::Store& store) : store_(store), last_id_(last_outbox_id(store)) {}

bool EventNumberer::number_more() {
    return !events_are_replicated() && (number_committed_rows() || number_own_rows());
}

bool EventNumberer::number_committed_rows() {
    if (!has_committed_unnumbered_rows(store_, last_id_)) {
        return false;
    }
    const Seq before = last_stored_seq(store_);
    const auto has_advanced = [&] {
        store_.see_latest();
        return last_stored_seq(store_) > before || !has_committed_unnumbered_rows(store_, last_id_);
    };
    if (!is_numbering()) {
        one_reader_at_a_time(store_, [&] {
            if (!has_advanced()) {
                run_worker();
            }
        });
    }
    if (!has_advanced()) {
        if (XactReadOnly) {
            throw Error(sqlstate::kNotReady, "could not number events in a background worker", {},
                        "Raise max_worker_processes, or read events in a transaction that may write.");
        }
        number_rows();
        store_.see_latest();
    }
    return true;
}

// A transaction writes its rows in the order of their ids, so the new ones follow the last that it numbered.
bool EventNumberer::number_own_rows() {
    if (XactReadOnly || !TransactionIdIsValid(GetTopTransactionIdIfAny())) {
        return false;
    }
    std::vector<NumberedRow>& numbered = own_rows();
    const std::vector<OutboxHead> rows =
        unnumbered_rows(store_, {numbered.empty() ? 1 : numbered.back().outbox_id + 1, last_id_});
    if (rows.empty()) {
        return false;
    }
    if (seqs_must_jump() && !is_numbering()) {
        // The worker's record of the jump lasts even if this transaction rolls back.
        run_worker();
    }
    std::ranges::copy(number_provisionally(store_, rows), std::back_inserter(numbered));
    store_.see_latest();
    return true;
}

const std::vector<NumberedRow>& own_numbered_rows() {
    return own_rows();
}

}  // namespace tagging

void tagging_numbering_worker(Datum /*unused*/) {
    tagging::pg::serve_as_worker([] { tagging::number_rows(); });
}
