// Autocomplete: the tags that match a typed text, by how they fit it and then by use.
#pragma once

#include "service/read/suggest_candidates.h"

namespace tagging {

enum class SuggestSort : uint8_t { Popular, Recent };
inline constexpr std::array<std::string_view, 2> kSuggestSortNames = {"popular", "recent"};

std::vector<Suggestion> suggest(Visibility& visibility, std::string_view typed, SuggestSort sort,
                                size_t limit);

}  // namespace tagging
