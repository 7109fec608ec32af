#include "service/events/event_numbering.h"

#include <algorithm>

#include "pg/lock.h"
#include "pg/worker.h"

extern "C" {
#include <access/xact.h>
#include <access/xlog.h>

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

// The slot of a worker that has just ended, or of a parallel query, is soon free again.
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

EventNumberer::EventNumberer(pg::Store& store)
    : store_(store), last_id_(store.find<OutboxHead>(pg::Where().backward()).value_or(OutboxHead{}).id) {}

bool EventNumberer::number_more() {
    return !RecoveryInProgress() && (number_committed_rows() || number_own_rows());
}

bool EventNumberer::has_committed_rows() {
    bool found = false;
    scan_unnumbered(store_, [&](const OutboxHead& row) {
        found = row.id <= last_id_ && store_.relation<OutboxHead>().version_of(row.place) != pg::Version::Own;
        return !found && row.id < last_id_;
    });
    return found;
}

bool EventNumberer::number_committed_rows() {
    if (!has_committed_rows()) {
        return false;
    }
    const Seq before = last_stored_seq(store_);
    const auto has_advanced = [&] {
        store_.see_latest();
        return last_stored_seq(store_) > before || !has_committed_rows();
    };
    if (!is_numbering()) {
        // Readers that come together share one worker.
        const pg::Lock launching(store_.relation<NumberedRow>().oid());
        launching.acquire(ExclusiveLock);
        if (!has_advanced()) {
            run_worker();
        }
        launching.release(ExclusiveLock);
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

// A transaction writes its rows in the order of their ids.
bool EventNumberer::number_own_rows() {
    if (XactReadOnly || !TransactionIdIsValid(GetTopTransactionIdIfAny())) {
        return false;
    }
    std::vector<NumberedRow>& numbered = own_rows();
    std::vector<OutboxHead> rows;
    scan_unnumbered(store_, [&](const OutboxHead& row) {
        if (row.id <= last_id_ && (numbered.empty() || row.id > numbered.back().outbox_id)) {
            rows.push_back(row);
        }
        return row.id < last_id_;
    });
    if (rows.empty()) {
        return false;
    }
    std::ranges::copy(number_provisionally(rows), std::back_inserter(numbered));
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
