// One typo: a character too many, too few or wrong, or two swapped.
#pragma once

#include <string>
#include <string_view>

namespace tagging {

enum class Extent : bool { Whole, Start };

// True if at most one typo lies between a typed text and a completion, or the start of that completion. Both
// are UTF-8.
bool within_one_typo(std::string_view typed, std::string_view completion, Extent extent);

// The same, but a first character that is missing or wrong cannot be Chinese, Japanese or later in Unicode.
// There are thousands of those to try, and the name's second character starts a completion too.
bool is_findable_typo(std::string_view typed, std::string_view completion, Extent extent);

// For skipping through sorted completions. No text from `reached` on that sorts before the result is such a
// typo. If the result is a start of `reached`, the very next one may be.
std::string next_place_of_typo(std::string_view typed, std::string_view reached, Extent extent);

}  // namespace tagging
