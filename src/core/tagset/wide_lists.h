// Long lists of alternatives in a query, as one index key each.
//
// GIN looks at every key of a scan for every row, so a list of thousands of names would take quadratic
// time. A wide list is instead one walk over the index's keys, which picks out its members.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/query/query.h"

namespace tagging {

// Up to here a key for each name is quicker than the walk.
inline constexpr size_t kMaxSeparateNames = 256;

// Replaces each such list by a term that stands for "any of these", and appends its names to `wide_lists` as
// a stored tagset.
Query with_wide_lists(Query query, std::vector<std::string>& wide_lists);

// The index in `wide_lists` of a term that with_wide_lists made.
std::optional<size_t> wide_list_of(std::string_view identity);

}  // namespace tagging
