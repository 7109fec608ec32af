// Completions: a name as it reads from each of its words, and how a typed text can match one.
#pragma once

#include <cstdint>
#include <functional>

#include "core/names/search_text.h"
#include "core/names/typo.h"

namespace tagging {

// `long_blue_hair` has three: longbluehair, bluehair|long and hair|longblue. Each holds every word, so words
// that were typed in any order can be checked without a look at the name.
struct Completion {
    static constexpr char kSeam = '\1';

    // What is stored of one. A name without spaces has a later one for each character.
    static constexpr size_t kMaxFirstBytes = 248;
    static constexpr size_t kMaxLaterBytes = 96;

    std::string_view text;
    std::string_view start_bits;  // for each byte but the first, whether a word starts there
    bool is_first = false;
    bool is_cut = false;

    [[nodiscard]] Completion as_stored() const;
    [[nodiscard]] std::string_view up_to_seam() const { return text.substr(0, text.find(kSeam)); }

    [[nodiscard]] bool starts_word(size_t at) const {
        return at == 0 || (at / 8 < start_bits.size() && (start_bits[at / 8] >> (at % 8) & 1) != 0);
    }
    [[nodiscard]] bool ends_word(size_t at) const {
        return at == text.size() || text[at] == kSeam || starts_word(at);
    }

    // True if it starts with a word of that many bytes. Inside a script without spaces, nobody can tell.
    [[nodiscard]] bool starts_with_word_of(size_t bytes) const;
};

void for_each_completion(const SearchText& name, const std::function<void(const Completion&)>& visit);

// Under three characters, none of which is a word by itself, as a Chinese one is.
bool is_short(std::string_view search_text);

// Best first, but for the last.
enum class Fit : uint8_t {
    Whole,       // the whole name
    Start,       // from any word; for a short text, from the first word, or a whole later one
    LaterStart,  // what that leaves of a short text's matches
    AnyOrder,    // each typed word starts another word of the name
    Typo,        // from any word, with one typo
    Word,        // a whole word, or several
};

class TypedText {
  public:
    explicit TypedText(std::string_view typed);

    [[nodiscard]] const std::string& text() const { return text_; }

    // False if no completion can fit in that way.
    [[nodiscard]] bool allows(Fit fit) const;

    // If there are several; the longest first. In any order, a name has a completion that starts with each.
    [[nodiscard]] const std::vector<std::string>& words() const { return words_; }

    // What the stored completions that fit in order start with, or start one typo from.
    [[nodiscard]] std::string_view key_for(Fit fit) const;

    // With what a typo is looked for.
    [[nodiscard]] Extent typo_extent() const;

    // Of a completion that is cut, it says whether it may fit.
    [[nodiscard]] bool fits(const Completion& completion, Fit fit) const;

  private:
    [[nodiscard]] bool starts(const Completion& completion) const;
    [[nodiscard]] bool ranks_with_first_words(const Completion& completion) const;
    [[nodiscard]] bool has_all_words(const Completion& completion) const;
    [[nodiscard]] bool is_one_typo_from(const Completion& completion) const;

    std::string text_;
    std::vector<std::string> words_;
    size_t characters_ = 0;
    bool is_short_ = false;
    bool ends_word_ = false;
    mutable std::vector<size_t> taken_;  // only room to work in
};

}  // namespace tagging
