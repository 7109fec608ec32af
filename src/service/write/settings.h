// A tenant's settings, and the defaults for all tenants.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// Throws 22023 for a value that a setting cannot have.
void check_ranges(const Settings& settings);

// Sets the fields that have a value, and returns the settings then in force. No tenant means the defaults.
Settings configure(std::optional<std::string_view> tenant, const Settings& given);

}  // namespace tagging
