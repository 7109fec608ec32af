// The further keys of an index that has the option `pairs` or `common`.
//
// Beside its tags, a small set gets a key for each pair of them. A large set would have too many, and gets
// a marked copy of each tag. So "a and b" is exactly "pair(a, b), or marked a and marked b", and a scan
// never reads the long lists of a and of b. Both kinds of key start with a control character, which no
// identity has, so no prefix reaches them.
//
// With a list of common tags, all this holds for the listed tags of a set or a query, and for no others.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/query/query.h"
#include "core/tagset/tagset.h"

namespace tagging {

inline constexpr size_t kMaxTagsInPairedSet = 16;

std::vector<std::string> pair_keys_of(TagSet set, std::optional<TagSet> common);

// An equivalent query in which the names of each And are replaced by such keys.
Query with_pair_keys(Query query, std::optional<TagSet> common);

}  // namespace tagging
