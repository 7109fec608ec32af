// Applying a tenant's synonyms and merges to tagset columns, and to queries on them.
#pragma once

#include "core/query/query.h"
#include "service/access/visibility.h"

namespace tagging {

// Replaces a name's slug with that of the tag to which the name leads.
void make_canonical(Vocabulary& vocabulary, std::string_view spelling, std::string& slug);

// Replaces each name with an OR of all its tag's names. `terms` counts the names that result.
void widen_names(Visibility& visibility, Query& query, size_t& terms);

}  // namespace tagging
