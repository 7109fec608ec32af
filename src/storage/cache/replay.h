// Keeps a cache current.
#pragma once

#include "storage/cache/cache.h"

namespace tagging {

// Applies one log entry to whatever the cache holds of the lists that it changes.
void replay(std::string_view block, TenantCache& cache);

void add_usage(std::vector<int32_t>& usage, std::span<const Entry> changes);

}  // namespace tagging
