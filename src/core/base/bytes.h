// The integers and strings that every stored format is made of.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tagging {

inline constexpr size_t kMaxVarintBytes = 10;

// ByteWriter that is filled from its start. In a tight loop it is several times quicker than a string.
class ByteWriter {
  public:
    explicit ByteWriter(std::span<char> bytes) : bytes_(bytes) {}

    void push_back(char byte) { *take(1) = byte; }
    void append(std::string_view text) { text.copy(take(text.size()), text.size()); }
    [[nodiscard]] size_t size() const { return size_; }

  private:
    char* take(size_t count) {
        if (count > bytes_.size() - size_) [[unlikely]] {
            throw std::length_error("too little room to encode a value");
        }
        return bytes_.data() + std::exchange(size_, size_ + count);
    }

    std::span<char> bytes_;
    size_t size_ = 0;
};

// Appends what `write` puts in a ByteWriter of that many bytes.
template <typename Write>
[[gnu::flatten]] void append_at_most(std::string& out, size_t bytes, Write write) {
    const size_t before = out.size();
    out.resize(before + bytes);
    ByteWriter room({out.data() + before, bytes});
    write(room);
    out.resize(before + room.size());
}

// These write to a string or a ByteWriter.
void put_varint(auto& out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) {
        out.push_back(static_cast<char>(value | 0x80));
    }
    out.push_back(static_cast<char>(value));
}

// Zigzag, so that small negative numbers stay short.
void put_signed(auto& out, int64_t value) {
    put_varint(out, (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

void put_text(auto& out, std::string_view text) {
    put_varint(out, text.size());
    out.append(text);
}

// Sorts in byte order as the numbers do.
template <std::unsigned_integral Integer>
void put_big_endian(auto& out, Integer value) {
    std::array<char, sizeof(Integer)> bytes;
#pragma GCC unroll 8
    for (size_t byte = 0; byte < sizeof(Integer); ++byte) {
        bytes[byte] = static_cast<char>(value >> (sizeof(Integer) - 1 - byte) * 8);
    }
    out.append(std::string_view(bytes.data(), bytes.size()));
}

template <std::unsigned_integral Integer>
Integer big_endian_at(const char* bytes) {
    Integer value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return std::endian::native == std::endian::big
               ? value
               : static_cast<Integer>(__builtin_bswap64(value) >> (sizeof(uint64_t) - sizeof value) * 8);
}

// The same for as many bytes as there are.
template <std::unsigned_integral Integer>
Integer big_endian_at(std::string_view bytes, size_t offset) {
    if (offset + sizeof(Integer) <= bytes.size()) {
        return big_endian_at<Integer>(&bytes[offset]);
    }
    Integer value = 0;
    for (const char byte : bytes.substr(offset, sizeof(Integer))) {
        value = static_cast<Integer>(value << 8 | static_cast<uint8_t>(byte));
    }
    return value;
}

// A text's first eight bytes, as a number that sorts as they do.
inline uint64_t sortable_start_of(std::string_view text) {
    const size_t missing = sizeof(uint64_t) - std::min(text.size(), sizeof(uint64_t));
    return text.empty() ? 0 : big_endian_at<uint64_t>(text, 0) << (missing * 8);
}

void put_double(auto& out, double value) {
    put_big_endian(out, std::bit_cast<uint64_t>(value));
}

// Differences between any two stored numbers must not overflow, so they wrap.
inline int64_t wrapping_add(int64_t left, int64_t right) {
    return static_cast<int64_t>(static_cast<uint64_t>(left) + static_cast<uint64_t>(right));
}

inline int64_t wrapping_subtract(int64_t left, int64_t right) {
    return static_cast<int64_t>(static_cast<uint64_t>(left) - static_cast<uint64_t>(right));
}

template <typename Word>
bool same_at_both_ends(std::string_view left, std::string_view right) {
    const size_t last = left.size() - sizeof(Word);
    return std::memcmp(left.data(), right.data(), sizeof(Word)) == 0 &&
           std::memcmp(left.data() + last, right.data() + last, sizeof(Word)) == 0;
}

// For short texts, where a call to memcmp costs several times what the comparison does.
inline bool same_text(std::string_view left, std::string_view right) {
    const size_t size = left.size();
    if (size != right.size() || size < sizeof(uint32_t) || size > 2 * sizeof(uint64_t)) {
        return left == right;
    }
    return size < sizeof(uint64_t) ? same_at_both_ends<uint32_t>(left, right)
                                   : same_at_both_ends<uint64_t>(left, right);
}

// As <=>, and likewise quicker for short texts. It compares words, of which the last may overlap the one
// before.
inline std::strong_ordering order_of(std::string_view left, std::string_view right) {
    const size_t shared = std::min(left.size(), right.size());
    const auto decide_by = [&](auto word_of) {
        const uint64_t of_left = word_of(left.data());
        const uint64_t of_right = word_of(right.data());
        return of_left != of_right ? of_left <=> of_right : left.size() <=> right.size();
    };
    if (shared >= sizeof(uint64_t)) {
        const size_t last = shared - sizeof(uint64_t);
        size_t at = 0;
        while (at < last && std::memcmp(&left[at], &right[at], sizeof(uint64_t)) == 0) {
            at += sizeof(uint64_t);
        }
        return decide_by(
            [&](const char* text) { return big_endian_at<uint64_t>(text + std::min(at, last)); });
    }
    if (shared >= sizeof(uint32_t)) {
        return decide_by([&](const char* text) {
            return uint64_t{big_endian_at<uint32_t>(text)} << 32 |
                   big_endian_at<uint32_t>(text + shared - sizeof(uint32_t));
        });
    }
    return decide_by([&](const char* text) { return big_endian_at<uint32_t>({text, shared}, 0); });
}

// Spreads a number over that many bits, for a place in a table in memory.
inline size_t mixed(uint64_t number, int bits) {
    return number * 0x9E3779B97F4A7C15 >> (64 - bits);
}

// FNV-1a. Its values are stored, so it must be the same on every machine.
inline uint64_t stable_hash(std::string_view bytes) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) {
        hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
    }
    return hash;
}

// Reads what the functions above wrote, and calls `fail`, which throws, on anything else.
class ByteReader {
  public:
    using Failure = void (*)();

    ByteReader(std::string_view bytes, Failure fail)
        : next_(bytes.data()), end_(bytes.data() + bytes.size()), fail_(fail) {}

    [[nodiscard]] bool done() const { return next_ == end_; }

    void require(bool condition) const {
        if (!condition) [[unlikely]] {
            fail_();
            __builtin_unreachable();
        }
    }

    uint8_t byte() {
        require(!done());
        return static_cast<uint8_t>(*next_++);
    }

    uint64_t varint() {
        if (!done() && static_cast<uint8_t>(*next_) < 0x80) [[likely]] {
            return static_cast<uint8_t>(*next_++);
        }
        uint64_t value = 0;
        for (int shift = 0;; shift += 7) {
            const uint8_t part = byte();
            value |= static_cast<uint64_t>(part & 0x7F) << shift;
            if (part < 0x80) {
                return value;
            }
            require(shift < 63);
        }
    }

    int64_t signed_varint() {
        const uint64_t zigzag = varint();
        return static_cast<int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }

    std::string_view bytes(uint64_t count) {
        require(count <= static_cast<uint64_t>(end_ - next_));
        next_ += count;
        return {next_ - count, count};
    }

    std::string_view text() { return bytes(varint()); }
    std::string_view rest() { return bytes(end_ - next_); }

    double float64() { return std::bit_cast<double>(big_endian_at<uint64_t>(bytes(sizeof(double)), 0)); }

  private:
    const char* next_;
    const char* end_;
    Failure fail_;
};

}  // namespace tagging
