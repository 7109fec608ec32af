// The triggers of a tracked table. The caller has checked the right to change them.
#pragma once

#include "storage/tracked/mapping.h"

namespace tagging {

// Creates all of them, or replaces them.
void create_triggers(const Mapping& mapping);

// For a table or partition and all below it. The server copies only row triggers to a new partition.
void create_statement_triggers(const Mapping& mapping, Oid relation);

// The server refuses to change the type of a column that a trigger depends on. This makes the mapping depend
// on all its columns but those named. The table must be locked.
void protect_columns(const Mapping& mapping, std::span<const std::string> except = {});

// From a table, or one that was a partition, and all below it.
void drop_triggers(Oid relation);

}  // namespace tagging
