#include "core/query/cursor.h"

#include <charconv>

namespace tagging {
namespace {

uint16_t checksum_of(std::string_view bytes) {
    return static_cast<uint16_t>(stable_hash(bytes));
}

[[noreturn]] void fail_on_bad_cursor() {
    throw Error(
        sqlstate::kBadArgument, "invalid cursor", {},
        "Pass the \"cursor\" of the previous page's last row as \"after\", or NULL for the first page.");
}

}  // namespace

std::string format_cursor(Sort sort, ItemNumber item, Microseconds time, std::string_view key) {
    std::string bytes(1, static_cast<char>(sort));
    if (sort == Sort::Key) {
        put_text(bytes, key);
    } else {
        put_varint(bytes, item);
    }
    if (sort == Sort::Tagged) {
        put_signed(bytes, time);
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

Cursor parse_cursor(Sort sort, std::string_view text) {
    std::string bytes;
    for (ByteReader digits(text, fail_on_bad_cursor); !digits.done();) {
        const std::string_view pair = digits.bytes(2);
        uint8_t byte = 0;
        digits.require(std::from_chars(pair.data(), pair.data() + 2, byte, 16).ptr == pair.data() + 2);
        bytes.push_back(static_cast<char>(byte));
    }

    ByteReader reader(bytes, fail_on_bad_cursor);
    const auto made_for = static_cast<Sort>(reader.byte());
    reader.require(made_for <= Sort::Tagged);
    Cursor cursor;
    if (made_for == Sort::Key) {
        cursor.key = reader.text();
    } else {
        const uint64_t item = reader.varint();
        reader.require(item < std::numeric_limits<ItemNumber>::max());
        cursor.item = static_cast<ItemNumber>(item);
    }
    if (made_for == Sort::Tagged) {
        cursor.time = reader.signed_varint();
    }
    const auto checksum = big_endian_at<uint16_t>(reader.bytes(sizeof(uint16_t)), 0);
    reader.require(reader.done() && checksum == checksum_of({bytes.data(), bytes.size() - sizeof checksum}));

    if (made_for != sort) {
        throw Error(sqlstate::kBadArgument, "cursor belongs to another sort order",
                    concat("It was made for ", in_quotes(kSortNames[static_cast<size_t>(made_for)]), ", not ",
                           in_quotes(kSortNames[static_cast<size_t>(sort)]), "."));
    }
    return cursor;
}

}  // namespace tagging
