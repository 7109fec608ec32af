#include "core/names/search_words.h"

#include "core/names/case_folding.h"
#include "core/names/characters.h"
#include "core/names/name.h"

namespace tagging {
namespace {

// Letters whose stroke or missing dot is no combining mark, and what people type for them.
char plain_letter_of(char32_t code) {
    constexpr std::u32string_view kStroked = U"øđħıł";
    constexpr std::string_view kPlain = "odhil";
    const size_t found = kStroked.find(code);
    return found == std::u32string_view::npos ? '\0' : kPlain[found];
}

bool has_letter_or_digit(std::string_view text) {
    size_t at = 0;
    while (at < text.size() && !character_at(text, at).makes_word()) {
        at += character_at(text, at).bytes;
    }
    return at < text.size();
}

}  // namespace

std::vector<std::string> search_words_of(std::string_view text) {
    std::string slug = lenient_slug_of(text);
    if (!has_letter_or_digit(slug)) {
        return slug.empty() ? std::vector<std::string>() : std::vector{slug};
    }
    if (!is_ascii(slug)) {
        slug = decompose(slug);
    }
    std::vector<std::string> words(1);
    for (size_t at = 0; at < slug.size();) {
        const Character character = character_at(slug, at);
        const bool after_colon = words.back().ends_with(':') && character.role != Role::Colon;
        if (after_colon || (character.role == Role::Dash && !words.back().empty())) {
            words.emplace_back();
        }
        if (const char plain = plain_letter_of(character.code)) {
            words.back() += plain;
        } else if (character.role != Role::Dash && !is_accent(character.code)) {
            words.back().append(slug, at, character.bytes);
        }
        at += character.bytes;
    }
    if (words.back().empty()) {
        words.pop_back();
    }
    return words;
}

std::string completion_of(const std::vector<std::string>& words, size_t first) {
    std::string completion;
    for (size_t next = first; next < words.size() && completion.size() < kMaxCompletionBytes; ++next) {
        completion += words[next];
    }
    completion.resize(std::min(completion.size(), kMaxCompletionBytes));
    return completion;
}

}  // namespace tagging
