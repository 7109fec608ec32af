// Follows the commands that add or take rows without firing a trigger, such as DROP TABLE and DETACH
// PARTITION, and refuses those that would break the tracking of a table.
#pragma once

#include "pg/server.h"

struct EventTriggerData;

namespace tagging {

void follow_command(const EventTriggerData& event);

// For the end of a transaction.
void forget_commands();

}  // namespace tagging
