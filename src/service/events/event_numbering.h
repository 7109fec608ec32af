// Getting events numbered for a reader.
//
// A background worker does it and commits at once. So the numbers last whatever becomes of the reader's
// transaction, and that transaction holds up nobody.
#pragma once

#include "storage/outbox/outbox.h"

namespace tagging {

class EventNumberer {
  public:
    // Takes on the events that the store shows now.
    explicit EventNumberer(pg::Store& store);

    // Numbers some of them, and lets the store see that. Returns false if none was left, or on a standby.
    bool number_more();

  private:
    bool has_committed_rows();
    bool number_committed_rows();
    bool number_own_rows();

    pg::Store& store_;
    int64_t last_id_;
};

// The provisional numbers of this transaction's own events, in order.
const std::vector<NumberedRow>& own_numbered_rows();

}  // namespace tagging
