// Waiting for other transactions without a place in any lock's queue, so that nobody waits behind us.
#pragma once

#include "pg/bridge.h"

extern "C" {
#include <datatype/timestamp.h>
#include <storage/itemptr.h>
}

namespace tagging::pg {

// Returns once the other transactions that now lock or change a row have ended.
void wait_for_holders_of_row(Oid table, ItemPointerData row);

// The server applies lock_timeout to each wait. This applies it to a series of them.
void check_lock_timeout(TimestampTz waiting_since);

}  // namespace tagging::pg
