// What autocomplete needs to know of the world's scripts.
//
// The posting index stores what follows from these lists. That is why they are written out, and not taken
// from ICU, whose properties and dictionaries change between versions.
#pragma once

#include <cstdint>
#include <string>

namespace tagging {

enum class Script : uint8_t {
    Mark,         // belongs to the character before it
    Punctuation,  // outside ASCII; keyboards disagree about it, so it is left out
    Latin,
    Greek,
    Cyrillic,
    Armenian,
    Hebrew,
    Arabic,
    Indic,
    Hangul,
    OtherSpaced,
    // The rest are written without spaces.
    SoutheastAsian,
    Kana,
    Han,
    OtherUnspaced,  // emoji too
};

// Of a letter in NFKD.
Script script_of(char32_t code);

inline bool is_unspaced(Script script) {
    return script >= Script::SoutheastAsian;
}

enum class LetterCase : uint8_t { None, Lower, Upper };

// Of a letter in NFKD.
LetterCase case_of(char32_t code);

// Appends what stands for a folded character in NFD: nothing, one character or two.
void append_search_form(char32_t code, std::string& text);

}  // namespace tagging
