// What a query that is being planned asks of a column, for functions that can narrow their work by it.
#pragma once

#include "pg/bridge.h"

extern "C" {
#include <nodes/supportnodes.h>
}

namespace tagging::pg {

// Rewrites a call so that each text[] argument that is NULL gets the values to which the query's WHERE
// clause confines a column with that argument's name. The conditions stay in force. Returns null if there
// is nothing to rewrite.
Node* pass_conditions_as_arguments(const SupportRequestSimplify& request);

}  // namespace tagging::pg
