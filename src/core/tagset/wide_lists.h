// Long lists of alternatives in a query, as one index key each.
//
// GIN looks at every key of a scan for every row, so a list of thousands of names would take quadratic
// time. A group is instead one walk over the index's keys, which picks out its members.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/query/query.h"

namespace tagging {

// Up to here a key for each name is quicker than the walk.
inline constexpr size_t kMaxUngroupedNames = 256;

// Replaces each such list by a term that stands for "any of these", and appends its names to `groups` as a
// stored tagset.
Query with_groups(Query query, std::vector<std::string>& groups);

// The index in `groups` of a term that with_groups made.
std::optional<size_t> group_of(std::string_view identity);

}  // namespace tagging
