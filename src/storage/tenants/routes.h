// What a shard knows of its router: which tenants belong here.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

bool call_is_routed();

// A router sets its caller's statement_timeout within the statement, when the server has started the timer.
void apply_routed_timeout();

// PL/Proxy takes a shard's 57014 for the answer to a cancel of its own, and then waits for ever for another.
// From now on a routed call reports it as 57000, which the router turns back.
void recode_cancels_for_routers();

// Throws 55000 if the router would look for this tenant on another shard, unless the call came from there.
void require_route_to_here(pg::Store& store, std::string_view tenant);

}  // namespace tagging
