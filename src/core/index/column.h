// The values of a numeric field for one chunk of items, decoded. Only some of its pages may be at hand.
#pragma once

#include <bitset>
#include <optional>
#include <variant>

#include "core/index/chunk.h"

namespace tagging {

// Both ends belong to it.
struct ValueRange {
    int64_t low = INT64_MIN;
    int64_t high = INT64_MAX;

    [[nodiscard]] bool contains(int64_t value) const { return low <= value && value <= high; }
    [[nodiscard]] bool contains(ValueRange other) const { return low <= other.low && other.high <= high; }
    [[nodiscard]] bool overlaps(ValueRange other) const {
        return std::max(low, other.low) <= std::min(high, other.high);
    }

    auto operator<=>(const ValueRange&) const = default;
};

class Column {
  public:
    static constexpr int kPageItems = 256;
    static constexpr int kPages = kChunkItems / kPageItems;
    using Pages = std::bitset<kPages>;

    static int page_of(ItemNumber item) { return place_of(item) / kPageItems; }
    static Pages pages_of(ChunkView items);

    [[nodiscard]] const Pages& pages() const { return pages_; }

    // They are empty until their entries are flipped in.
    void add_pages(const Pages& pages);

    // Puts in an item's value, or takes it out again. Flips commute. Those outside `pages` are ignored.
    void flip(std::span<const Entry> entries, const Pages& pages);

    // The rest need the pages of the items that they are given.
    [[nodiscard]] std::optional<int64_t> value_of(ItemNumber item) const {
        const int place = place_of(item);
        if ((present_[place / 64] >> (place % 64) & 1) == 0) {
            return std::nullopt;
        }
        return std::visit([&](const auto& values) -> int64_t { return values[place]; }, values_);
    }

    // Where the selected items go.
    struct Room {
        std::unique_ptr<Bitmap> bitmap;
        std::vector<ItemNumber> array;
    };
    ChunkView select(ChunkView candidates, ValueRange range, Room& room) const;

    // Visits the items that have a value, with it. It may skip those outside `wanted`, which `visit` can
    // narrow.
    template <typename Visit>
    void for_each(ChunkIndex chunk, ChunkView items, bool backward, const ValueRange& wanted,
                  Visit visit) const;

    [[nodiscard]] size_t bytes() const;

  private:
    static constexpr int kWordsPerPage = kPageItems / 64;

    static int place_of(ItemNumber item) { return item & (kChunkItems - 1); }

    template <typename Value>
    void widen();

    Pages pages_;
    std::vector<uint64_t> present_;
    std::vector<ValueRange> bounds_;  // by page; they only ever widen

    // The narrowest type that fits takes the least of the cache, ours and the processor's.
    std::variant<std::vector<int16_t>, std::vector<int32_t>, std::vector<int64_t>> values_;
};

template <typename Visit>
void Column::for_each(ChunkIndex chunk, ChunkView items, bool backward, const ValueRange& wanted,
                      Visit visit) const {
    const auto visit_all = [&](const auto& values) {
        // Scattered values are asked for a batch ahead, or the processor would wait for each in turn.
        std::array<ItemNumber, 256> batch;
        for (int i = 0; items.bitmap == nullptr && i < items.size;) {
            size_t count = 0;
            for (; i < items.size && count < batch.size(); ++i) {
                batch[count] = items.array[backward ? items.size - 1 - i : i];
                count += bounds_[page_of(batch[count])].overlaps(wanted) ? 1 : 0;
            }
            for (const ItemNumber item : std::span(batch).first(count)) {
                __builtin_prefetch(&values[place_of(item)]);
            }
            for (const ItemNumber item : std::span(batch).first(count)) {
                if (const int place = place_of(item); (present_[place / 64] >> (place % 64) & 1) != 0) {
                    visit(item, values[place]);
                }
            }
        }
        const int pages = items.bitmap != nullptr ? static_cast<int>(bounds_.size()) : 0;
        for (int i = 0; i < pages; ++i) {
            const int page = backward ? pages - 1 - i : i;
            if (!bounds_[page].overlaps(wanted)) {
                continue;
            }
            for (int index = page * kWordsPerPage; index < (page + 1) * kWordsPerPage; ++index) {
                for (uint64_t word = items.bitmap->words[index] & present_[index]; word != 0;
                     word &= word - 1) {
                    const int place = index * 64 + std::countr_zero(word);
                    visit(first_item_of(chunk) + place, values[place]);
                }
            }
        }
    };
    std::visit(visit_all, values_);
}

}  // namespace tagging
