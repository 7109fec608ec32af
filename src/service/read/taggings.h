// Taggings as they are stored, whoever may see them: for the views, and for curators' sweeps.
#pragma once

#include "pg/convert.h"
#include "service/access/reader.h"

namespace tagging {

// The items on which a root, or a tag merged into it, is active.
ItemSet carriers_of(Reader& reader, TagId root);

// The items with a tagging of one of these tags, in any standing.
ItemSet items_with_taggings_of(Reader& reader, std::span<const TagId> tags);

// Taggings of one item, as they will be once their tags' merges are final. Of those with the same tag, source
// and actor it keeps an active one before a suggested or rejected one, then the most confident, then the
// earliest.
std::vector<Tagging> taggings_by_root(Vocabulary& vocabulary, std::vector<Tagging> taggings);

// The `state` that users see, of a tag and of a tagging.
std::string_view state_name(const TagHead& tag);
std::string_view state_name(const TagHead& root, const Tagging& tagging);

}  // namespace tagging
