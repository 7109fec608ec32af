// Ranges of numbers, and the form in which a list of them is stored.
#pragma once

#include <vector>

#include "core/base/bytes.h"

namespace tagging {

// Both ends are included.
struct NumberRange {
    int64_t first = 0;
    int64_t last = 0;
};

inline std::string pack_ranges(std::span<const NumberRange> ranges) {
    std::string packed;
    for (const NumberRange range : ranges) {
        put_signed(packed, range.first);
        put_signed(packed, range.last);
    }
    return packed;
}

inline std::vector<NumberRange> unpack_ranges(std::string_view packed, ByteReader::Failure fail) {
    std::vector<NumberRange> ranges;
    for (ByteReader reader(packed, fail); !reader.done();) {
        ranges.push_back({reader.signed_varint(), reader.signed_varint()});
    }
    return ranges;
}

}  // namespace tagging
