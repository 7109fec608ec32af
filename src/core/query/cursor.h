// Search cursors: the place of a row in one of the sort orders.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include <optional>
#include "core/index/lists.h"

namespace tagging {

enum class Sort : uint8_t { Newest, Oldest, Key, Tagged, Best, Field };
inline constexpr std::array<std::string_view, 5> kSortNames = {"newest", "oldest", "key", "tagged", "best"};

struct Cursor {
    ItemNumber item = 0;  // all but Key

    // Of the tagging, for Tagged. Else of the item's creation, unless its number tells its age.
    std::optional<Microseconds> time = {};

    std::string text = {};               // the key, a text field's value, or the counts behind a score
    std::optional<int64_t> number = {};  // a score, a numeric field's value, 0 for a text; none if unset
    uint16_t field = 0;                  // tells the orders by fields apart
};

// Hexadecimal, so that it passes through a URL, with a checksum that catches one cut short.
std::string format_cursor(Sort sort, const Cursor& cursor);

// Throws 22023 for anything but a cursor of this sort and field.
Cursor parse_cursor(Sort sort, std::string_view text, uint16_t field = 0);

}  // namespace tagging
