// One tag inside a stored tagset or tagquery.
//
//   number    twice the identity's length in bytes, plus one if hyphens follow
//   bytes     the identity, which is all that operators read
//   numbers   for each hyphen that only the slug has: twice its offset in the identity, plus one if
//             another follows
//
// A number takes seven bits a byte, low bits first, so nothing needs alignment or a byte order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tagging::packed {

inline constexpr char kVersion = 1;

// What put_varint wrote. Only our input functions make these values, so operators check no bounds.
inline size_t read_number(const char*& at) {
    size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<uint8_t>(*at++);
        number |= static_cast<size_t>(byte & 0x7FU) << shift;
        if (byte < 0x80) [[likely]] {
            return number;
        }
    }
}

[[noreturn]] void refuse_version(std::string_view type);

// Where a stored value's content starts.
inline const char* after_version(std::string_view stored, std::string_view type) {
    if (!stored.starts_with(kVersion)) {
        refuse_version(type);
    }
    return stored.data() + 1;
}

// As string_view::compare. Identities mostly differ within a few bytes, sooner than memcmp gets started.
inline int compare_bytes(std::string_view left, std::string_view right) {
    const size_t shared = std::min(left.size(), right.size());
    for (size_t at = 0; at < shared; ++at) {
        if (left[at] != right[at]) {
            return static_cast<uint8_t>(left[at]) - static_cast<uint8_t>(right[at]);
        }
    }
    return static_cast<int>(left.size()) - static_cast<int>(right.size());
}

struct Tag {
    std::string_view identity;
    std::string_view stored;  // the whole entry

    [[nodiscard]] std::string slug() const;
};

void append_tag(std::string_view slug, std::string_view identity, std::string& out);

inline Tag read_tag(const char*& at) {
    const char* const start = at;
    const size_t header = read_number(at);
    const std::string_view identity(at, header / 2);
    at += identity.size();
    for (size_t hyphen = header; hyphen % 2 == 1;) {
        hyphen = read_number(at);
    }
    return {identity, {start, at}};
}

}  // namespace tagging::packed
