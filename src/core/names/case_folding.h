// The Unicode algorithms that names need, on well-formed UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace tagging {

inline bool is_ascii(std::string_view text) {
    unsigned char bits = 0;
    for (const char byte : text) {
        bits |= static_cast<unsigned char>(byte);
    }
    return bits < 0x80;
}

constexpr char ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

// NFD.
std::string decompose(std::string_view text);

// NFKD.
std::string decompose_fully(std::string_view text);

// NFD, then NFKC_Casefold, which also removes invisible characters. Three flags keep theirs.
std::string fold(std::string_view text);

}  // namespace tagging
