// The form in which autocomplete compares names and what was typed. It decides no identity.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tagging {

// A slug without separators or accents, and in one of the ways that keyboards have to write a letter. Korean
// is in the letters that are typed, not in syllables.
struct SearchText {
    std::string text;
    std::vector<size_t> word_starts;  // in order, from 0

    // A word starts after a separator or punctuation, at a change of case or script, and at each character of
    // a script without spaces.
    static SearchText of_name(std::string_view name);

    // A word starts only after a separator or punctuation that is left out. Refuses no text.
    static SearchText of_typed(std::string_view typed);
};

}  // namespace tagging
