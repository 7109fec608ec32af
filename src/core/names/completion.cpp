#include "core/names/completion.h"

#include <algorithm>

#include "core/base/utf8.h"
#include "core/names/characters.h"
#include "core/names/name.h"
#include "core/names/scripts.h"

namespace tagging {
namespace {

constexpr size_t kMaxShortCharacters = 2;

// Shorter texts are one typo away from too many names.
constexpr size_t kMinCharactersForTypoInName = 3;
constexpr size_t kMinCharactersForTypoInStart = 4;

// With a character more, and part of the next, this is still within a stored completion.
constexpr size_t kMaxTypoKeyBytes = Completion::kMaxLaterBytes - 8;

// A final separator ends the word, as in "art/". A final space does not, since the user is still typing.
bool asks_for_whole_words(std::string_view typed) {
    return !typed.empty() && !character_before(typed, typed.size()).makes_word() && try_slug_of(typed) &&
           Prefix::of_typed(trim_name(typed)).whole_words;
}

}  // namespace

Completion Completion::as_stored() const {
    const size_t most = is_first ? kMaxFirstBytes : kMaxLaterBytes;
    return {text.substr(0, most), start_bits.substr(0, most / 8), is_first, text.size() > most};
}

bool Completion::starts_with_word_of(size_t bytes) const {
    const Character next = character_at(text, bytes);
    if (!starts_word(bytes)) {
        return !next.makes_word();
    }
    const Script last = script_of(character_before(text, bytes).code);
    return !is_unspaced(script_of(next.code)) || (!is_unspaced(last) && last != Script::Mark);
}

void for_each_completion(const SearchText& name, const std::function<void(const Completion&)>& visit) {
    std::string text;
    std::string bits;
    for (const size_t first : name.word_starts) {
        text.assign(name.text, first);
        if (first > 0) {
            text.append(1, Completion::kSeam).append(name.text, 0, first);
        }
        bits.clear();
        for (const size_t start : name.word_starts) {
            if (const size_t at = start >= first ? start - first : text.size() - first + start; at > 0) {
                bits.resize(std::max(bits.size(), at / 8 + 1));
                bits[at / 8] = static_cast<char>(bits[at / 8] | 1 << (at % 8));
            }
        }
        visit({text, bits, first == 0});
    }
}

bool is_short(std::string_view search_text) {
    return character_count(search_text) <= kMaxShortCharacters &&
           script_of(character_at(search_text, 0).code) != Script::Han &&
           script_of(character_before(search_text, search_text.size()).code) != Script::Han;
}

TypedText::TypedText(std::string_view typed) : ends_word_(asks_for_whole_words(typed)) {
    auto [text, starts] = SearchText::of_typed(typed);
    text_ = std::move(text);
    characters_ = character_count(text_);
    is_short_ = !text_.empty() && is_short(text_);
    if (starts.size() > 1) {
        starts.push_back(text_.size());
        for (size_t word = 0; word + 1 < starts.size(); ++word) {
            words_.push_back(text_.substr(starts[word], starts[word + 1] - starts[word]));
        }
        std::ranges::stable_sort(words_, std::greater(), &std::string::size);
    }
}

bool TypedText::allows(Fit fit) const {
    switch (fit) {
        case Fit::LaterStart:
            return is_short_;
        case Fit::AnyOrder:
            return !words_.empty();
        case Fit::Typo:
            return characters_ >= kMinCharactersForTypoInName;
        default:
            return !text_.empty();
    }
}

std::string_view TypedText::key_for(Fit fit) const {
    size_t end = fit == Fit::Typo ? kMaxTypoKeyBytes : Completion::kMaxLaterBytes;
    while (fit == Fit::Typo && continues_character(text_, end)) {
        --end;
    }
    return std::string_view(text_).substr(0, end);
}

Extent TypedText::typo_extent() const {
    return characters_ < kMinCharactersForTypoInStart ? Extent::Whole : Extent::Start;
}

bool TypedText::fits(const Completion& completion, Fit fit) const {
    switch (fit) {
        case Fit::Whole:
            return completion.is_first &&
                   (completion.is_cut ? text_.starts_with(completion.text) : text_ == completion.text);
        case Fit::Start:
            return starts(completion) && ranks_with_first_words(completion);
        case Fit::LaterStart:
            return starts(completion) && !ranks_with_first_words(completion);
        case Fit::AnyOrder:
            return completion.is_cut || has_all_words(completion);
        case Fit::Typo:
            return is_one_typo_from(completion);
        case Fit::Word:
            return starts(completion) &&
                   (completion.text.size() <= text_.size() || completion.starts_with_word_of(text_.size()));
    }
    return false;
}

bool TypedText::starts(const Completion& completion) const {
    if (completion.is_cut && text_.starts_with(completion.text)) {
        return true;
    }
    return completion.text.starts_with(text_) && (!ends_word_ || completion.ends_word(text_.size()));
}

bool TypedText::ranks_with_first_words(const Completion& completion) const {
    return !is_short_ || completion.is_first || completion.starts_with_word_of(text_.size());
}

// Where a longer word fits, a shorter one fits too or has no use for the place. So the longer ones choose
// first.
bool TypedText::has_all_words(const Completion& completion) const {
    const std::string_view text = completion.text;
    taken_.clear();
    return std::ranges::all_of(words_, [&](const std::string& word) {
        size_t at = text.find(word);
        while (at != std::string_view::npos &&
               (!completion.starts_word(at) || std::ranges::count(taken_, at) > 0)) {
            at = text.find(word, at + 1);
        }
        taken_.push_back(at);
        return at != std::string_view::npos;
    });
}

bool TypedText::is_one_typo_from(const Completion& completion) const {
    if (typo_extent() == Extent::Whole) {
        return completion.is_first && is_findable_typo(text_, completion.text, Extent::Whole);
    }
    // Nearly all fail the first test, which spares them the search for the seam.
    const std::string_view typed = completion.is_cut ? key_for(Fit::Typo) : text_;
    return within_one_typo(typed, completion.text, Extent::Start) &&
           is_findable_typo(typed, completion.up_to_seam(), Extent::Start);
}

}  // namespace tagging
