#include "core/names/characters.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "core/base/utf8.h"

namespace tagging {
namespace {

struct Range {
    char32_t first;
    char32_t last;
    Role role;
};

constexpr Range digits_from(char32_t zero) {
    return {zero, zero + 9, Role::Digit};
}

// Forms that NFKC folds into these or into ASCII, such as the full-width ones, need no entry.
constexpr auto kRanges = std::to_array<Range>({
    {0x0080, 0x0084, Role::Control},
    {0x0085, 0x0085, Role::Space},  // next line
    {0x0086, 0x009F, Role::Control},
    {0x00A0, 0x00A0, Role::Space},      // no-break space
    {0x00A1, 0x00A1, Role::Dropped},    // ¡
    {0x00A7, 0x00A7, Role::Symbol},     // §
    {0x00AB, 0x00AB, Role::Dropped},    // «
    {0x00AC, 0x00AC, Role::Symbol},     // ¬
    {0x00B0, 0x00B0, Role::Symbol},     // °
    {0x00B6, 0x00B7, Role::Symbol},     // ¶ ·
    {0x00BB, 0x00BB, Role::Dropped},    // »
    {0x00BF, 0x00BF, Role::Dropped},    // ¿
    {0x02BC, 0x02BC, Role::Dropped},    // modifier letter apostrophe
    {0x055A, 0x055A, Role::Dropped},    // Armenian apostrophe
    {0x055D, 0x055D, Role::Separator},  // Armenian comma
    {0x058A, 0x058A, Role::Dash},       // Armenian hyphen
    {0x05BE, 0x05BE, Role::Dash},       // Hebrew maqaf
    {0x05F3, 0x05F4, Role::Dropped},    // Hebrew geresh and gershayim, often typed as ' and "
    {0x060C, 0x060C, Role::Separator},  // Arabic comma
    {0x061F, 0x061F, Role::Dropped},    // Arabic question mark
    digits_from(0x0660),                // Arabic
    digits_from(0x06F0),                // Persian
    digits_from(0x0966),                // Devanagari
    digits_from(0x09E6),                // Bengali
    digits_from(0x0A66),                // Gurmukhi
    digits_from(0x0AE6),                // Gujarati
    digits_from(0x0B66),                // Oriya
    digits_from(0x0BE6),                // Tamil
    digits_from(0x0C66),                // Telugu
    digits_from(0x0CE6),                // Kannada
    digits_from(0x0D66),                // Malayalam
    digits_from(0x0E50),                // Thai
    digits_from(0x0ED0),                // Lao
    digits_from(0x0F20),                // Tibetan
    digits_from(0x1040),                // Myanmar
    {0x1680, 0x1680, Role::Space},      // Ogham space
    digits_from(0x17E0),                // Khmer
    {0x1806, 0x1806, Role::Dash},       // Mongolian hyphen
    digits_from(0x1810),                // Mongolian
    {0x2000, 0x200A, Role::Space},      // en quad to hair space
    {0x2010, 0x2015, Role::Dash},       // hyphen to horizontal bar
    {0x2018, 0x201F, Role::Dropped},    // curly quotes
    {0x2020, 0x2023, Role::Symbol},     // daggers and bullets
    {0x2028, 0x2029, Role::Space},      // line and paragraph separators
    {0x202F, 0x202F, Role::Space},      // narrow no-break space
    {0x2039, 0x203A, Role::Dropped},    // ‹ ›
    {0x203F, 0x2040, Role::Symbol},     // ties
    {0x205F, 0x205F, Role::Space},      // mathematical space
    {0x2212, 0x2212, Role::Dash},       // minus sign
    {0x27E6, 0x27EB, Role::Separator},  // mathematical brackets
    {0x2800, 0x2800, Role::Space},      // blank Braille pattern
    {0x2985, 0x2986, Role::Separator},  // white parentheses
    {0x2E3A, 0x2E3B, Role::Dash},       // two-em and three-em dashes
    {0x3000, 0x3000, Role::Space},      // ideographic space
    {0x3001, 0x3001, Role::Separator},  // ideographic comma
    {0x3002, 0x3002, Role::Dot},        // ideographic full stop
    {0x3008, 0x3011, Role::Separator},  // CJK brackets
    {0x3014, 0x301B, Role::Separator},  // more CJK brackets
    {0x301C, 0x301C, Role::Dash},       // wave dash
    {0x301D, 0x301F, Role::Dropped},    // CJK quotes
    {0x30A0, 0x30A0, Role::Dash},       // kana double hyphen
    {0xFFF9, 0xFFFC, Role::Space},      // annotation anchors and the object placeholder
    {0x1D159, 0x1D159, Role::Space},    // null notehead
});
static_assert(std::ranges::is_sorted(kRanges, {}, &Range::first));

Role role_of(char32_t code) {
    const auto* range = std::ranges::lower_bound(kRanges, code, {}, &Range::last);
    return range != kRanges.end() && range->first <= code ? range->role : Role::Letter;
}

bool between(char32_t code, char32_t first, char32_t last) {
    return code >= first && code <= last;
}

}  // namespace

Character detail::wide_character_at(std::string_view text, size_t at) {
    const std::string_view bytes = text.substr(at, U8_MAX_LENGTH);
    const auto length = static_cast<int32_t>(bytes.size());
    int32_t read = 0;
    UChar32 code = 0;
    // NOLINTNEXTLINE(bugprone-*): ICU's macro
    U8_NEXT(reinterpret_cast<const uint8_t*>(bytes.data()), read, length, code);
    if (code < 0) {
        return {kMalformed, Role::Control, 1};
    }
    return {static_cast<char32_t>(code), role_of(code), static_cast<uint8_t>(read)};
}

Character character_before(std::string_view text, size_t at) {
    size_t start = at - 1;
    while (start > 0 && at - start < U8_MAX_LENGTH && is_continuation(text[start])) {
        --start;
    }
    const Character found = character_at(text, start);
    return start + found.bytes == at ? found : Character{kMalformed, Role::Control, 1};
}

bool is_known(char32_t code) {
    // New emoji arrive every year, in these blocks, and never fold. The enclosed letters at U+1F100 do.
    const bool kept_for_emoji =
        between(code, 0x1F000, 0x1F0FF) || between(code, 0x1F300, 0x1FAFF) || between(code, 0x1FC00, 0x1FFFD);
    return kept_for_emoji || u_charType(static_cast<UChar32>(code)) != U_UNASSIGNED;
}

}  // namespace tagging
