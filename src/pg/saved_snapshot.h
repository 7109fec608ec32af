// What a snapshot shows, in a form that outlives it and can be compared with a later one.
#pragma once

#include <vector>

#include "pg/bridge.h"

extern "C" {
#include <access/transam.h>
}

namespace tagging::pg {

class SavedSnapshot {
  public:
    static SavedSnapshot of_active_snapshot();

    // True if this, the current snapshot, shows exactly what an earlier one did.
    [[nodiscard]] bool same_as(const SavedSnapshot& earlier) const;

    // True if it shows at least that. An open cursor or a transaction's one snapshot can show less.
    [[nodiscard]] bool includes(const SavedSnapshot& earlier) const;

    // True if it may show changes of the transaction that is running now.
    [[nodiscard]] bool shows_own_changes() const;

  private:
    int64_t taken_at_ = 0;
    TransactionId next_ = InvalidTransactionId;
    std::vector<TransactionId> running_;
    TransactionId own_ = InvalidTransactionId;
    CommandId command_ = 0;
};

}  // namespace tagging::pg
