// An import sorts its rows by tenant and item (import_source), and each tenant's items by date (import_plan).
// With skip_errors it then drops the rows that the tenant would refuse (import_trial). Last it writes
// (import_tags, import_items). Beside the sorts, memory holds only one tenant's spellings.
#include "service/import/import.h"

#include "service/import/import_items.h"
#include "service/import/import_trial.h"

namespace tagging {
namespace {

void import_tenant(ImportSource& source, const std::string& tenant, ImportOptions options,
                   ImportReport& report) {
    ImportPlan plan(tenant);
    source.take_items(tenant, [&](ImportItem& item) { plan.add(item, report); });
    if (options.skip_errors) {
        drop_refused_rows(plan, report);
    }
    if (plan.rows() > 0 && !report.will_fail()) {
        write_plan(plan, options, report);
    }
    if (plan.rows() > 0 && report.will_fail()) {
        report_needed_limits(plan, report);
    }
    plan.close();
}

}  // namespace

ImportResult import_relation(Oid relation, ImportOptions options) {
    require_right_on_some_tenant(Right::Write);
    require_writable();
    ImportReport report(options.skip_errors);
    ImportSource source(relation, report);
    pg::Scratch scratch;
    // Tenants are taken in the order of their names, and one import at a time, so imports do not deadlock.
    while (const std::optional<std::string> tenant = source.next_tenant()) {
        scratch.run([&] { import_tenant(source, *tenant, options, report); });
    }
    scratch.close();
    source.close();
    return report.result();
}

}  // namespace tagging
