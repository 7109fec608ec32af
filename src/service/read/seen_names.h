// Which of a tag's names a read may show to a caller who has not typed them.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// Whether a caller with no scopes sees a root, or would see a merged tag if it stood alone. If not, its names
// become private when it gives them up. Ask before the writer changes anything.
bool is_seen_by_everyone(pg::Store& store, const Tenant& tenant, const TagHead& tag);

// For a root that the caller sees: its own names, and those synonyms and former names that are not private or
// blocked, and belong to a member that the caller sees.
std::vector<Name> seen_names_of(Visibility& visibility, const TagHead& root);

// All the names that lead to a root, seen or not.
std::vector<Name> names_of_members(Reader& reader, TagId root);

}  // namespace tagging
