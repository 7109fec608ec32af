// Making old merges final: their taggings and names pass to the target, and the merged tag goes.
#pragma once

#include "storage/tables/merges.h"

namespace tagging {

// The tenant's oldest merge, if it can no longer be undone.
std::optional<Merge> merge_due(pg::Store& store, TenantId tenant);

// Does one bounded step on a tenant's oldest merge, and returns false if none is due. No step changes an
// answer.
bool repoint_batch(std::string_view tenant);

}  // namespace tagging
