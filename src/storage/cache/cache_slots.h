// The caches of the tenants that this connection has read, and which of them makes room.
#pragma once

#include "storage/cache/cache.h"

namespace tagging {

// Null if the tenant has none, or if a read is using it.
std::unique_ptr<TenantCache> take_from_slot(std::string_view tenant);

bool was_last_put_in_slot(std::string_view tenant);

// Returns how many tenants had to make room. This one stays even if it does not fit, unless there is no room
// at all.
int put_in_slot(std::unique_ptr<TenantCache> cache, size_t capacity);

void drop_slots_if(bool (*is_unwanted)(const TenantCache&));

size_t count_slots();
size_t bytes_in_slots();

}  // namespace tagging
