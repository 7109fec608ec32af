// What each character does in a name.
//
// These lists are part of the storage format: a change would move stored tags in their indexes. That is
// why they are written out, and not taken from Unicode's categories, which change between versions.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tagging {

enum class Role : uint8_t {
    Letter,     // whatever no list names: letters, marks, emoji
    Digit,      // a hyphen or a dot between two of these counts
    Symbol,     // punctuation that stays
    Colon,      // stays, and swallows the separators around it
    Hash,       // goes at the start of a name
    Dot,        // stays at the start of a word and between digits
    Dash,       // a separator, or a minus sign
    Separator,  // underscore, slash, commas and brackets
    Space,      // white space, and blanks that Unicode does not call so
    Dropped,    // apostrophes, quotes, exclamation and question marks
    Control,
};

inline constexpr char32_t kMalformed = 0xFFFFFFFF;

struct Character {
    char32_t code;  // kMalformed where the bytes are not UTF-8
    Role role;
    uint8_t bytes;

    [[nodiscard]] bool makes_word() const { return role == Role::Letter || role == Role::Digit; }
};

namespace detail {

inline constexpr std::array<Role, 128> kAsciiRoles = [] {
    std::array<Role, 128> roles{};
    const auto give = [&roles](Role role, std::string_view characters) {
        for (const char c : characters) {
            roles[static_cast<unsigned char>(c)] = role;
        }
    };
    for (size_t c = 0; c < ' '; ++c) {
        roles[c] = Role::Control;
    }
    give(Role::Control, "\x7F");
    give(Role::Digit, "0123456789");
    give(Role::Symbol, "$%&*+;<=>@\\^|~");
    give(Role::Colon, ":");
    give(Role::Hash, "#");
    give(Role::Dot, ".");
    give(Role::Dash, "-");
    give(Role::Separator, "_/,()[]{}");
    give(Role::Space, " \t\n\v\f\r");
    give(Role::Dropped, "'`\"!?");
    return roles;
}();

Character wide_character_at(std::string_view text, size_t at);

}  // namespace detail

// The character that starts at a byte offset. The end of the text reads as a space of no bytes.
inline Character character_at(std::string_view text, size_t at) {
    if (at >= text.size()) {
        return {U' ', Role::Space, 0};
    }
    const auto byte = static_cast<unsigned char>(text[at]);
    return byte < 0x80 ? Character{byte, detail::kAsciiRoles[byte], 1} : detail::wide_character_at(text, at);
}

// The character that ends at a byte offset above zero.
Character character_before(std::string_view text, size_t at);

// The offset of the first character from `at` on that is not white space.
inline size_t skip_space(std::string_view text, size_t at) {
    for (Character c = character_at(text, at); c.role == Role::Space && c.bytes > 0;
         c = character_at(text, at)) {
        at += c.bytes;
    }
    return at;
}

// False for a code point to which a later Unicode could give another folding.
bool is_known(char32_t code);

// The comma of a Latin, Chinese, Japanese or Arabic keyboard.
inline bool is_comma(char32_t code) {
    return code == U',' || code == U'，' || code == U'、' || code == U'،';
}

}  // namespace tagging
