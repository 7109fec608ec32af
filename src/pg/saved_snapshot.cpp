#include "pg/saved_snapshot.h"

#include <algorithm>

extern "C" {
#include <access/xact.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>
}

namespace tagging::pg {

SavedSnapshot SavedSnapshot::of_active_snapshot() {
    const SnapshotData& snapshot = *GetActiveSnapshot();
    SavedSnapshot saved;
    saved.taken_at_ = GetCurrentStatementStartTimestamp();
    saved.next_ = snapshot.xmax;
    // A standby cannot tell transactions from subtransactions, and keeps them all in the second list.
    if (snapshot.takenDuringRecovery) {
        saved.running_.assign(snapshot.subxip, snapshot.subxip + snapshot.subxcnt);
    } else {
        saved.running_.assign(snapshot.xip, snapshot.xip + snapshot.xcnt);
    }
    saved.own_ = GetTopTransactionIdIfAny();
    saved.command_ = TransactionIdIsValid(saved.own_) ? snapshot.curcid : 0;
    return saved;
}

bool SavedSnapshot::same_as(const SavedSnapshot& earlier) const {
    // Transaction ids come round again, though never this soon.
    constexpr int64_t kMaxAge = USECS_PER_MINUTE;
    return next_ == earlier.next_ && running_ == earlier.running_ && own_ == earlier.own_ &&
           command_ == earlier.command_ && taken_at_ - earlier.taken_at_ < kMaxAge;
}

bool SavedSnapshot::includes(const SavedSnapshot& earlier) const {
    if (TransactionIdIsValid(earlier.own_)) {
        const bool shows_its_changes = earlier.own_ == own_
                                           ? command_ >= earlier.command_
                                           : TransactionIdPrecedes(earlier.own_, next_) &&
                                                 std::ranges::find(running_, earlier.own_) == running_.end();
        if (!shows_its_changes) {
            return false;
        }
    }
    // Between two ends of transactions that raise `next_`, those running below it only get fewer.
    return next_ == earlier.next_ ? running_.size() <= earlier.running_.size()
                                  : TransactionIdFollows(next_, earlier.next_);
}

bool SavedSnapshot::shows_own_changes() const {
    return TransactionIdIsValid(own_) && own_ == GetTopTransactionIdIfAny();
}

}  // namespace tagging::pg
