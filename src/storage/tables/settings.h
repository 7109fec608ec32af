// The table of tenants' settings.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// The tenant's own settings, then the defaults that were configured, then ours. Every field has a value.
Settings settings_of(pg::Store& store, TenantId tenant);

// Stores the fields for which `given` has a value. Returns false if nothing changed.
bool store_settings(pg::Store& store, TenantId tenant, const Settings& given);

}  // namespace tagging
