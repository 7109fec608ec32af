// Writes what an import has for one tenant: first the new tags, then each item with all its rows.
#pragma once

#include "service/import/import_plan.h"

namespace tagging {

// With skip_errors the plan must have been tried, and a row that is refused now is a concurrent change.
void write_plan(ImportPlan& plan, ImportOptions options, ImportReport& report);

}  // namespace tagging
