// The settings in force for a tenant.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// The tenant's own settings, then the defaults that were configured, then ours. Every field has a value.
Settings settings_of(pg::Store& store, TenantId tenant);

// Sets the fields for which `overrides` has a value.
void override_settings(Settings& settings, Settings overrides);

}  // namespace tagging
