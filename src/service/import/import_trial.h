// Tries an import's rows on a tenant without writing, to learn what the tenant would refuse.
#pragma once

#include "service/import/import_plan.h"

namespace tagging {

// Rejects the rows that the tenant refuses, so that nothing is created for them.
void drop_refused_rows(ImportPlan& plan, ImportReport& report);

// Notes the max_tag_length and max_tags_per_item that the rows need, where the tenant's are lower.
void report_needed_limits(ImportPlan& plan, ImportReport& report);

}  // namespace tagging
