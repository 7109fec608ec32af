// What the triggers of a tracked table do. Each row's trigger notes the change, and the statement's writes
// them all.
#pragma once

#include "pg/server.h"

struct TriggerData;

namespace tagging {

void follow_table(const TriggerData& trigger);

// For the end of a transaction or subtransaction. The first throws 55000 if a change is left unwritten.
void require_changes_written(SubTransactionId transaction);
void forget_unwritten_changes(SubTransactionId transaction);

}  // namespace tagging
