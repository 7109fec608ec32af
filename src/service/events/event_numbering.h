// Getting events numbered for a reader.
//
// A background worker does it and commits at once. So the numbers stay even if the reader rolls back,
// and nobody waits for the reader's transaction.
#pragma once

#include "storage/outbox/outbox.h"

namespace tagging {

class EventNumberer {
  public:
    // Will number the events that the store shows now, and need not number later ones.
    explicit EventNumberer(pg::Store& store);

    // Numbers some of them, and lets the store see that. Returns false if none was left, or on a replica.
    bool number_more();

  private:
    bool number_committed_rows();
    bool number_own_rows();

    pg::Store& store_;
    int64_t last_id_;
};

// The provisional numbers of this transaction's own events, in order.
const std::vector<NumberedRow>& own_numbered_rows();

}  // namespace tagging
