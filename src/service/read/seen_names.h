// Which of a tag's names a read may show to a caller who has not typed them.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// Whether the caller would see a merged tag if it stood alone.
bool sees_merged_tag(Visibility& visibility, const TagHead& merged);

// For a root that the caller sees: its own names, and those synonyms and former names that tell of nothing
// unseen and are not blocked.
std::vector<Name> seen_names_of(Visibility& visibility, const TagHead& root);

}  // namespace tagging
