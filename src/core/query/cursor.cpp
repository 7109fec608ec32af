#include "core/query/cursor.h"

#include <charconv>

namespace tagging {
namespace {

// Beside the sort, in the first byte.
constexpr uint8_t kHasAge = 0x10;
constexpr uint8_t kHasValue = 0x20;

std::string describe(Sort sort) {
    return sort == Sort::Field ? "an order by a field" : in_quotes(kSortNames[static_cast<size_t>(sort)]);
}

uint16_t checksum_of(std::string_view bytes) {
    return static_cast<uint16_t>(stable_hash(bytes));
}

[[noreturn]] void fail_on_bad_cursor() {
    throw Error(
        sqlstate::kBadArgument, "invalid cursor", {},
        "Pass the \"cursor\" of the previous page's last row as \"after\", or NULL for the first page.");
}

}  // namespace

std::string format_cursor(Sort sort, const Cursor& cursor) {
    const bool has_age = sort != Sort::Key && sort != Sort::Tagged && cursor.time;
    const bool has_value = sort >= Sort::Best && cursor.number;
    std::string bytes(1, static_cast<char>(static_cast<uint8_t>(sort) | (has_age ? kHasAge : 0) |
                                           (has_value ? kHasValue : 0)));
    if (sort != Sort::Key) {
        put_varint(bytes, cursor.item);
    }
    if (sort == Sort::Tagged || has_age) {
        put_signed(bytes, cursor.time.value_or(0));
    }
    if (sort == Sort::Field) {
        put_big_endian(bytes, cursor.field);
    }
    if (has_value) {
        put_signed(bytes, *cursor.number);
    }
    if (sort == Sort::Key || has_value) {
        put_text(bytes, cursor.text);
    }
    put_big_endian(bytes, checksum_of(bytes));

    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string text(bytes.size() * 2, '0');
    for (size_t i = 0; i < bytes.size(); ++i) {
        text[2 * i] = kDigits[static_cast<uint8_t>(bytes[i]) >> 4];
        text[2 * i + 1] = kDigits[bytes[i] & 15];
    }
    return text;
}

Cursor parse_cursor(Sort sort, std::string_view text, uint16_t field) {
    std::string bytes;
    for (ByteReader digits(text, fail_on_bad_cursor); !digits.done();) {
        const std::string_view pair = digits.bytes(2);
        uint8_t byte = 0;
        digits.require(std::from_chars(pair.data(), pair.data() + 2, byte, 16).ptr == pair.data() + 2);
        bytes.push_back(static_cast<char>(byte));
    }

    ByteReader reader(bytes, fail_on_bad_cursor);
    const uint8_t head = reader.byte();
    const auto made_for = static_cast<Sort>(head & ~(kHasAge | kHasValue));
    const bool has_value = (head & kHasValue) != 0;
    reader.require(made_for <= Sort::Field &&
                   (made_for == Sort::Field || has_value == (made_for == Sort::Best)));
    Cursor cursor;
    if (made_for != Sort::Key) {
        const uint64_t item = reader.varint();
        reader.require(item < std::numeric_limits<ItemNumber>::max());
        cursor.item = static_cast<ItemNumber>(item);
    }
    if (made_for == Sort::Tagged || (head & kHasAge) != 0) {
        cursor.time = reader.signed_varint();
    }
    if (made_for == Sort::Field) {
        cursor.field = big_endian_at<uint16_t>(reader.bytes(sizeof(uint16_t)), 0);
    }
    if (has_value) {
        cursor.number = reader.signed_varint();
    }
    if (made_for == Sort::Key || has_value) {
        cursor.text = reader.text();
    }
    const auto checksum = big_endian_at<uint16_t>(reader.bytes(sizeof(uint16_t)), 0);
    reader.require(reader.done() && checksum == checksum_of({bytes.data(), bytes.size() - sizeof checksum}));

    if (made_for != sort || cursor.field != field) {
        throw Error(sqlstate::kBadArgument, "cursor belongs to another sort order",
                    concat("It was made for ", describe(made_for), ", not ",
                           made_for == sort ? "this one" : describe(sort), "."));
    }
    return cursor;
}

}  // namespace tagging
