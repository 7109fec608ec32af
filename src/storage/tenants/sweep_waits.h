// How a call that needs tenants alone waits for their writers.
#pragma once

#include <string_view>

namespace tagging {

// The setting tagging.max_pause.
inline int max_pause_milliseconds = 1000;

// Returns once the tenant's open writes have ended, and holds nothing. A call that sweeps several tenants
// does this for each first, or it would block the writers of one while it waits for those of the next.
void wait_for_open_writes(std::string_view tenant);

}  // namespace tagging
