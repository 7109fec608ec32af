// A tenant's settings, and the defaults for all tenants.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// The most that max_tags_per_item can be.
inline constexpr int32_t kMaxTagsPerItem = 2000;

// Throws 22023 for a value that a setting cannot have.
void check_ranges(const Settings& settings);

// Sets the fields that have a value, and returns the settings then in force. No tenant means the defaults.
Settings configure(std::optional<std::string_view> tenant, const Settings& given);

}  // namespace tagging
