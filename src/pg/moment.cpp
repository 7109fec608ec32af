#include "pg/moment.h"

#include <algorithm>

extern "C" {
#include <access/xact.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>
}

namespace tagging::pg {

Moment Moment::of_active_snapshot() {
    const SnapshotData& snapshot = *GetActiveSnapshot();
    Moment moment;
    moment.taken_at_ = GetCurrentStatementStartTimestamp();
    moment.next_ = snapshot.xmax;
    // A standby cannot tell transactions from subtransactions, and keeps them all in the second list.
    if (snapshot.takenDuringRecovery) {
        moment.running_.assign(snapshot.subxip, snapshot.subxip + snapshot.subxcnt);
    } else {
        moment.running_.assign(snapshot.xip, snapshot.xip + snapshot.xcnt);
    }
    moment.own_ = GetTopTransactionIdIfAny();
    moment.command_ = TransactionIdIsValid(moment.own_) ? snapshot.curcid : 0;
    return moment;
}

bool Moment::same_as(const Moment& earlier) const {
    // Transaction ids come round again, though never this soon.
    constexpr int64_t kMaxAge = USECS_PER_MINUTE;
    return next_ == earlier.next_ && running_ == earlier.running_ && own_ == earlier.own_ &&
           command_ == earlier.command_ && taken_at_ - earlier.taken_at_ < kMaxAge;
}

bool Moment::includes(const Moment& earlier) const {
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

bool Moment::shows_own_changes() const {
    return TransactionIdIsValid(own_) && own_ == GetTopTransactionIdIfAny();
}

}  // namespace tagging::pg
