// One typo: a character too many, too few or wrong, or two swapped.
#pragma once

#include <string_view>

namespace tagging {

enum class Extent : bool { Whole, Start };

// True if at most one typo lies between a typed text and a completion, or the start of that completion. Both
// are UTF-8.
bool within_one_typo(std::string_view typed, std::string_view completion, Extent extent);

}  // namespace tagging
