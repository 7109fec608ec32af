#include "core/index/column.h"

#include <utility>

namespace tagging {
namespace {

// From this many candidates in a word on, comparing all its 64 values at once is quicker.
constexpr int kFewestForWholeWord = 12;

// A range as one unsigned comparison. It must overlap what the type can hold.
template <typename Value>
class RangeTest {
  public:
    explicit RangeTest(ValueRange range) : low_(clamped(range.low)), width_(clamped(range.high) - low_) {}

    [[nodiscard]] uint64_t operator()(Value value) const {
        return static_cast<Unsigned>(static_cast<Unsigned>(value) - low_) <= width_ ? 1 : 0;
    }

  private:
    using Unsigned = std::make_unsigned_t<Value>;

    static Unsigned clamped(int64_t value) {
        return std::clamp<int64_t>(value, std::numeric_limits<Value>::min(),
                                   std::numeric_limits<Value>::max());
    }

    Unsigned low_;
    Unsigned width_;
};

template <typename Value>
[[gnu::always_inline]] inline uint64_t passing_in_word(uint64_t word, const Value* values,
                                                       RangeTest<Value> test) {
    uint64_t passing = 0;
    if (std::popcount(word) < kFewestForWholeWord) {
        for (; word != 0; word &= word - 1) {
            passing |= test(values[std::countr_zero(word)]) << std::countr_zero(word);
        }
        return passing;
    }
    std::array<uint8_t, 64> hits;
    for (size_t i = 0; i < hits.size(); ++i) {
        hits[i] = test(values[i]);
    }
    // The product gathers the low bits of eight bytes in its top byte.
    constexpr uint64_t kGather =
        std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
    const auto groups = std::bit_cast<std::array<uint64_t, 8>>(hits);
#pragma GCC unroll 8
    for (size_t i = 0; i < groups.size(); ++i) {
        passing |= (groups[i] * kGather >> 56) << (8 * i);
    }
    return passing & word;
}

// `words` come in as the candidates of one page.
template <typename Value>
TAGGING_PER_PROCESSOR void keep_passing(std::span<uint64_t> words, const Value* values,
                                        RangeTest<Value> test) {
    for (uint64_t& word : words) {
        word = passing_in_word(word, values, test);
        values += 64;
    }
}

}  // namespace

Column::Pages Column::pages_of(ChunkView items) {
    Pages pages;
    for (int page = 0; items.bitmap != nullptr && page < kPages; ++page) {
        const auto words = std::span(items.bitmap->words).subspan(size_t{kWordsPerPage} * page);
        pages[page] = (words[0] | words[1] | words[2] | words[3]) != 0;
    }
    for (int i = 0; items.bitmap == nullptr && i < items.size; ++i) {
        pages[page_of(items.array[i])] = true;
    }
    return pages;
}

void Column::add_pages(const Pages& pages) {
    pages_ |= pages;
    size_t count = kPages;
    while (count > bounds_.size() && !pages_[count - 1]) {
        --count;
    }
    bounds_.resize(count, {INT64_MAX, INT64_MIN});
    present_.resize(count * kWordsPerPage);
    std::visit(
        [&](auto& values) {
            values.reserve(count * kPageItems);
            values.resize(count * kPageItems);
        },
        values_);
}

template <typename Value>
void Column::widen() {
    values_ = std::visit([](const auto& values) { return std::vector<Value>(values.begin(), values.end()); },
                         values_);
}

void Column::flip(std::span<const Entry> entries, const Pages& pages) {
    const auto flip_while_they_fit = [&]<typename Value>(std::vector<Value>& values) {
        for (; !entries.empty(); entries = entries.subspan(1)) {
            const int place = place_of(static_cast<ItemNumber>(entries.front().major));
            if (!pages[place / kPageItems]) {
                continue;
            }
            if (!std::in_range<Value>(entries.front().minor)) {
                return;
            }
            const int64_t value = values[place] ^= static_cast<Value>(entries.front().minor);
            if (((present_[place / 64] ^= Bitmap::bit_of(place)) & Bitmap::bit_of(place)) != 0) {
                ValueRange& bounds = bounds_[place / kPageItems];
                bounds = {std::min(bounds.low, value), std::max(bounds.high, value)};
            }
        }
    };
    for (std::visit(flip_while_they_fit, values_); !entries.empty();
         std::visit(flip_while_they_fit, values_)) {
        std::in_range<int32_t>(entries.front().minor) ? widen<int32_t>() : widen<int64_t>();
    }
}

ChunkView Column::select(ChunkView candidates, ValueRange range, Room& room) const {
    if (candidates.bitmap == nullptr) {
        room.array.resize(candidates.size);
        int32_t kept = 0;
        for_each(0, candidates, false, range, [&](ItemNumber item, int64_t value) {
            room.array[kept] = item;
            kept += range.contains(value) ? 1 : 0;
        });
        return {nullptr, room.array.data(), kept};
    }
    if (!room.bitmap) {
        room.bitmap = std::make_unique_for_overwrite<Bitmap>();
    }
    room.bitmap->words.fill(0);
    uint64_t any = 0;
    const auto select_all = [&]<typename Value>(const std::vector<Value>& values) {
        const RangeTest<Value> test(range);
        for (size_t page = 0; page < bounds_.size(); ++page) {
            if (!bounds_[page].overlaps(range)) {
                continue;
            }
            const size_t first = page * kWordsPerPage;
            const auto words = std::span(room.bitmap->words).subspan(first, kWordsPerPage);
            for (size_t i = 0; i < words.size(); ++i) {
                words[i] = candidates.bitmap->words[first + i] & present_[first + i];
            }
            if (!range.contains(bounds_[page])) {
                keep_passing(words, &values[page * kPageItems], test);
            }
            any |= words[0] | words[1] | words[2] | words[3];
        }
    };
    std::visit(select_all, values_);
    return any != 0 ? ChunkView{room.bitmap.get(), nullptr, candidates.size, false} : ChunkView{};
}

size_t Column::bytes() const {
    const size_t values = std::visit([](const auto& all) { return all.capacity() * sizeof all[0]; }, values_);
    return values + present_.capacity() * sizeof(uint64_t) + bounds_.capacity() * sizeof(ValueRange);
}

}  // namespace tagging
