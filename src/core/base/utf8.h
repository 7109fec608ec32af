// The boundaries of characters in UTF-8.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace tagging {

inline bool is_continuation(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

inline bool continues_character(std::string_view text, size_t at) {
    return at < text.size() && is_continuation(text[at]);
}

inline size_t character_count(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return !is_continuation(byte); });
}

inline std::string_view first_character(std::string_view text) {
    size_t end = 1;
    while (continues_character(text, end)) {
        ++end;
    }
    return text.substr(0, end);
}

}  // namespace tagging
