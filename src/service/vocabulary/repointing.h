// Making old merges final: their taggings and names move to the target, and the merged tag is deleted.
#pragma once

#include "storage/tables/merges.h"

namespace tagging {

// The tenant's oldest merge, if it can no longer be undone.
std::optional<Merge> merge_due(pg::Store& store, TenantId tenant);

// Does one short step of a tenant's oldest merge, changing no answer. Returns false if none is due.
bool repoint_batch(std::string_view tenant);

}  // namespace tagging
