// Autocomplete: finds the tags that match a typed text. ranking.h and recency.h put them in order.
#pragma once

#include "service/access/visibility.h"
#include "service/read/ranking.h"

namespace tagging {

enum class SuggestSort : uint8_t { Popular, Recent };
inline constexpr std::array<std::string_view, 2> kSuggestSortNames = {"popular", "recent"};

struct Suggestion {
    CountedTag counted;
    std::string matched;  // the tag's name, or the synonym that was typed
};

std::vector<Suggestion> suggest(Visibility& visibility, std::string_view typed, SuggestSort sort,
                                size_t limit);

}  // namespace tagging
