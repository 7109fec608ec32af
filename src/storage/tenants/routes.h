// What a shard knows of its router: which tenants belong here.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// Throws 55000 if the router would look for this tenant on another shard, unless the call came from there.
void require_route_to_here(pg::Store& store, std::string_view tenant);

}  // namespace tagging
