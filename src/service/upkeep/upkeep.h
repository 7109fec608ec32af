// The steps of maintain, each short enough for one transaction, and verify.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// These two return true if there may be more to do.
bool number_events();
bool prune_events(Microseconds written_before);

// Those whose index is in the format of an earlier version, until it is rebuilt.
std::vector<std::string> tenants_with_old_indexes();
void rebuild(std::string_view tenant);

// A writer skips a compaction that is due when another is running, and there may be no next writer.
std::vector<std::string> tenants_with_long_logs();
void compact_log(std::string_view tenant);

std::vector<std::string> tenants_with_old_merges();

// Reports what is wrong with one tenant, or with all that the caller may inspect.
using ReportProblem = std::function<void(std::optional<std::string_view> tenant, const std::string& problem)>;
void verify(std::optional<std::string_view> only, const ReportProblem& report);

}  // namespace tagging
