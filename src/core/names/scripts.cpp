#include "core/names/scripts.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace tagging {
namespace {

struct ScriptRange {
    char32_t first;  // it ends where the next one starts
    Script script;
};

constexpr auto kScriptRanges = [] {
    using enum Script;
    // clang-format off
    return std::to_array<ScriptRange>({
        {0x0000, Latin}, {0x00B7, Punctuation}, {0x00B8, Latin},
        {0x02B9, Punctuation}, {0x02C0, Latin}, {0x0300, Mark},  // letters that look like apostrophes
        {0x0370, Greek}, {0x0400, Cyrillic}, {0x0483, Mark}, {0x048A, Cyrillic},
        {0x0530, Armenian}, {0x055A, Punctuation}, {0x0560, Armenian}, {0x0589, Punctuation},
        {0x0590, Hebrew}, {0x05C0, Punctuation}, {0x05C1, Hebrew}, {0x05C3, Punctuation}, {0x05C4, Hebrew},
        {0x0600, Arabic}, {0x0609, Punctuation}, {0x060E, Arabic}, {0x061B, Punctuation}, {0x0620, Arabic},
        {0x066A, Punctuation}, {0x066E, Arabic}, {0x06D4, Punctuation}, {0x06D5, Arabic},
        {0x0700, Punctuation}, {0x070E, OtherSpaced}, {0x0750, Arabic}, {0x0780, OtherSpaced}, {0x0870, Arabic},
        {0x0900, Indic}, {0x0964, Punctuation}, {0x0966, Indic}, {0x0970, Punctuation}, {0x0971, Indic},
        // Thai, Lao, Tibetan and Myanmar
        {0x0E00, SoutheastAsian}, {0x0E31, Mark}, {0x0E32, SoutheastAsian}, {0x0E34, Mark},
        {0x0E3B, SoutheastAsian}, {0x0E47, Mark}, {0x0E4F, Punctuation}, {0x0E50, SoutheastAsian},
        {0x0E5A, Punctuation}, {0x0E80, SoutheastAsian}, {0x0EB1, Mark}, {0x0EB2, SoutheastAsian},
        {0x0EB4, Mark}, {0x0EBD, SoutheastAsian}, {0x0EC8, Mark}, {0x0ED0, SoutheastAsian},
        {0x0F04, Punctuation}, {0x0F15, SoutheastAsian}, {0x0F71, Mark}, {0x0FBE, SoutheastAsian},
        {0x102B, Mark}, {0x103F, SoutheastAsian}, {0x104A, Punctuation}, {0x104C, SoutheastAsian},
        {0x10A0, OtherSpaced}, {0x10FB, Punctuation}, {0x10FC, OtherSpaced},  // Georgian
        {0x1100, Hangul},
        {0x1200, OtherSpaced}, {0x1360, Punctuation}, {0x1369, OtherSpaced},  // Ethiopic
        {0x1780, SoutheastAsian}, {0x17B4, Mark}, {0x17D4, Punctuation}, {0x17DB, SoutheastAsian},  // Khmer
        {0x1800, Punctuation}, {0x180B, OtherSpaced},  // Mongolian
        {0x1950, SoutheastAsian}, {0x1AB0, Mark}, {0x1B00, OtherSpaced},  // Tai
        {0x1D00, Latin}, {0x1DC0, Mark}, {0x1E00, Latin}, {0x1F00, Greek},
        {0x2000, Punctuation}, {0x2070, OtherUnspaced}, {0x20D0, Mark}, {0x2100, OtherUnspaced},
        {0x2219, Punctuation}, {0x221A, OtherUnspaced}, {0x22C5, Punctuation}, {0x22C6, OtherUnspaced},  // dots
        {0x2768, Punctuation}, {0x2776, OtherUnspaced},  // ornamental brackets
        {0x2C00, OtherSpaced}, {0x2E00, Punctuation}, {0x2E80, Han},
        {0x3000, Punctuation}, {0x3004, Han}, {0x3030, Punctuation}, {0x3031, Kana},
        {0x3099, Mark}, {0x309B, Kana}, {0x30FB, Punctuation}, {0x30FC, Kana},
        {0x3100, OtherUnspaced}, {0x3400, Han}, {0xA000, OtherUnspaced}, {0xF900, Han}, {0xFB00, OtherUnspaced},
        {0x1F3FB, Mark}, {0x1F400, OtherUnspaced},  // skin tones
        {0x20000, Han}, {0xE0000, Mark}, {0xF0000, OtherUnspaced},
    });
    // clang-format on
}();
static_assert(std::ranges::is_sorted(kScriptRanges, {}, &ScriptRange::first));

// Characters from `first` through `last` are written as those from `form` on, or left out if that is zero.
struct FormRange {
    char32_t first;
    char32_t last;
    char32_t form;
};

constexpr auto kFormRanges = std::to_array<FormRange>({
    {U'ø', U'ø', U'o'},  // a stroke or a missing dot is no combining mark
    {U'đ', U'đ', U'd'},
    {U'ħ', U'ħ', U'h'},
    {U'ı', U'ı', U'i'},
    {U'ł', U'ł', U'l'},
    {0x0300, 0x036F, 0},       // accents; in most other scripts a mark is as much a letter as any
    {0x0591, 0x05BD, 0},       // the optional vowels of Hebrew
    {0x05C1, 0x05C2, 0},       // the dots of shin
    {0x0640, 0x0640, 0},       // tatweel, which only stretches a word
    {0x0649, 0x0649, 0x064A},  // yeh without dots
    {0x064B, 0x065F, 0},       // the optional vowels of Arabic
    {0x0660, 0x0669, U'0'},    // Arabic digits
    {0x06A9, 0x06A9, 0x0643},  // Persian kaf
    {0x06CC, 0x06CC, 0x064A},  // Persian yeh
    {0x06F0, 0x06F9, U'0'},    // Persian digits
    {0x3041, 0x3096, 0x30A1},  // hiragana
    {0x309D, 0x309D, 0x30FD},  // its repeat mark
});
static_assert(std::ranges::is_sorted(kFormRanges, {}, &FormRange::first));

// The keys of a Korean keyboard that make each vowel and each final consonant. Until the next key comes, it
// cannot tell a final consonant from the next syllable's first.
constexpr char32_t kFirstHangulVowel = 0x1161;
constexpr std::array<std::u32string_view, 21> kHangulVowelKeys = {
    U"\u1161", U"\u1162",       U"\u1163",       U"\u1164",       U"\u1165",       U"\u1166",
    U"\u1167", U"\u1168",       U"\u1169",       U"\u1169\u1161", U"\u1169\u1162", U"\u1169\u1175",
    U"\u116D", U"\u116E",       U"\u116E\u1165", U"\u116E\u1166", U"\u116E\u1175", U"\u1172",
    U"\u1173", U"\u1173\u1175", U"\u1175"};
constexpr char32_t kFirstHangulFinal = 0x11A8;
constexpr std::array<std::u32string_view, 27> kHangulFinalKeys = {
    U"\u1100",       U"\u1101",       U"\u1100\u1109", U"\u1102",       U"\u1102\u110C", U"\u1102\u1112",
    U"\u1103",       U"\u1105",       U"\u1105\u1100", U"\u1105\u1106", U"\u1105\u1107", U"\u1105\u1109",
    U"\u1105\u1110", U"\u1105\u1111", U"\u1105\u1112", U"\u1106",       U"\u1107",       U"\u1107\u1109",
    U"\u1109",       U"\u110A",       U"\u110B",       U"\u110C",       U"\u110E",       U"\u110F",
    U"\u1110",       U"\u1111",       U"\u1112"};

void append_code(char32_t code, std::string& text) {
    std::array<uint8_t, U8_MAX_LENGTH> bytes{};
    size_t length = 0;
    // NOLINTNEXTLINE(bugprone-*): ICU's macro
    U8_APPEND_UNSAFE(bytes, length, code);
    text.append(reinterpret_cast<const char*>(bytes.data()), length);
}

}  // namespace

Script script_of(char32_t code) {
    return code < 0x80
               ? Script::Latin
               : std::prev(std::ranges::upper_bound(kScriptRanges, code, {}, &ScriptRange::first))->script;
}

// Unicode promises never to change a capital's small letter.
LetterCase case_of(char32_t code) {
    const Script script = script_of(code);
    if (script < Script::Latin || script > Script::Armenian) {
        return LetterCase::None;
    }
    const auto letter = static_cast<UChar32>(code);
    const bool is_upper = code < 0x80 ? code <= U'Z' : u_tolower(letter) != letter;
    return is_upper ? LetterCase::Upper : LetterCase::Lower;
}

void append_search_form(char32_t code, std::string& text) {
    std::u32string_view form(&code, 1);
    if (code - kFirstHangulVowel < kHangulVowelKeys.size()) {
        form = kHangulVowelKeys[code - kFirstHangulVowel];
    } else if (code - kFirstHangulFinal < kHangulFinalKeys.size()) {
        form = kHangulFinalKeys[code - kFirstHangulFinal];
    } else if (const auto* range = std::ranges::lower_bound(kFormRanges, code, {}, &FormRange::last);
               range != kFormRanges.end() && range->first <= code) {
        if (range->form == 0) {
            return;
        }
        code = range->form + (code - range->first);
    }
    for (const char32_t part : form) {
        append_code(part, text);
    }
}

}  // namespace tagging
