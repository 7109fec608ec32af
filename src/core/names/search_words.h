// The words and texts by which autocomplete finds a name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tagging {

inline constexpr size_t kMaxCompletionBytes = 255;

// The words of a name or of a typed prefix without case or accents, for autocomplete. A colon ends a word
// and stays on it. Refuses no text.
std::vector<std::string> search_words_of(std::string_view text);

// The text by which autocomplete compares a name, or what was typed, from its word `first` on.
std::string completion_of(const std::vector<std::string>& words, size_t first = 0);

}  // namespace tagging
