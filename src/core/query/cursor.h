// Search cursors: the place of a row in one of the sort orders.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/index/lists.h"

namespace tagging {

enum class Sort : uint8_t { Newest, Oldest, Key, Tagged };
inline constexpr std::array<std::string_view, 4> kSortNames = {"newest", "oldest", "key", "tagged"};

struct Cursor {
    ItemNumber item = 0;    // all but Key
    Microseconds time = 0;  // Tagged
    std::string key = {};   // Key
};

// Hexadecimal, so that it passes through a URL, with a checksum that catches one cut short.
std::string format_cursor(Sort sort, ItemNumber item, Microseconds time, std::string_view key);

// Throws 22023 for anything but a cursor of this sort.
Cursor parse_cursor(Sort sort, std::string_view text);

}  // namespace tagging
