// Sets of items are combined a chunk of 65,536 numbers at a time, so that a page can stop early.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/index/lists.h"

// The loader picks the version that the processor can run.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define TAGGING_PER_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TAGGING_PER_PROCESSOR
#endif

namespace tagging {

using ChunkIndex = int32_t;

inline constexpr int kChunkBits = 16;
inline constexpr int kChunkItems = 1 << kChunkBits;

inline ChunkIndex chunk_of(ItemNumber item) {
    return item >> kChunkBits;
}

inline ItemNumber first_item_of(ChunkIndex chunk) {
    return chunk << kChunkBits;
}

inline ItemNumber last_item_of(ChunkIndex chunk) {
    return first_item_of(chunk) + (kChunkItems - 1);
}

struct alignas(64) Bitmap {
    static constexpr int kWords = kChunkItems / 64;

    static int word_of(ItemNumber item) { return (item >> 6) & (kWords - 1); }
    static uint64_t bit_of(ItemNumber item) { return uint64_t{1} << (item & 63); }

    [[nodiscard]] bool test(ItemNumber item) const { return (words[word_of(item)] >> (item & 63) & 1) != 0; }
    void set(ItemNumber item) { words[word_of(item)] |= bit_of(item); }
    void flip(ItemNumber item) { words[word_of(item)] ^= bit_of(item); }

    // Each query takes a few. Those that it gives back are kept for the next, since malloc is slow at this
    // size.
    static void* operator new(size_t size, std::align_val_t alignment);
    static void operator delete(void* memory, std::align_val_t alignment) noexcept;

    std::array<uint64_t, kWords> words;
};

// A view of a set's items in one chunk: a bitmap, or else a sorted array.
struct ChunkView {
    const Bitmap* bitmap = nullptr;
    const ItemNumber* array = nullptr;
    int32_t size = 0;
    bool counted = true;  // else the size is only an upper bound, since counting costs as much as combining

    [[nodiscard]] std::span<const ItemNumber> items() const { return {array, static_cast<size_t>(size)}; }
    [[nodiscard]] bool contains(ItemNumber item) const {
        return bitmap != nullptr ? bitmap->test(item) : std::binary_search(array, array + size, item);
    }
    [[nodiscard]] int32_t count() const;

    // Replaces the content of `items`.
    void list(ChunkIndex chunk, std::vector<ItemNumber>& items) const;

    // These stop, and return false, when `visit` does.
    template <typename Visit>
    bool ascend(ChunkIndex chunk, ItemNumber from, Visit visit) const;
    template <typename Visit>
    bool descend(ChunkIndex chunk, ItemNumber from, Visit visit) const;
};

// The part of a sorted array that is in a chunk.
ChunkView view_of(std::span<const ItemNumber> items, ChunkIndex chunk);

// Adds each count to the one at the same place of a span that is no shorter.
void add_counts(std::span<const int32_t> counts, std::span<int32_t> sums);

// Combines views of one chunk. A result lives until the next call, and may be that call's first operand.
class Combiner {
  public:
    ChunkView intersect(ChunkView left, ChunkView right);
    ChunkView subtract(ChunkView left, ChunkView right);
    ChunkView unite(std::span<const ChunkView> views);

  private:
    ChunkView filter(ChunkView array, ChunkView other, bool keep_shared);
    Bitmap& own_bitmap();

    std::unique_ptr<Bitmap> bitmap_;
    std::vector<ItemNumber> array_;
};

template <typename Visit>
bool ChunkView::ascend(ChunkIndex chunk, ItemNumber from, Visit visit) const {
    if (bitmap == nullptr) {
        const auto* next = std::lower_bound(array, array + size, from);
        return std::all_of(next, array + size, visit);
    }
    const ItemNumber first = first_item_of(chunk);
    from = std::max(from, first);
    uint64_t mask = ~uint64_t{0} << (from & 63);
    for (int index = Bitmap::word_of(from); index < Bitmap::kWords; ++index, mask = ~uint64_t{0}) {
        for (uint64_t word = bitmap->words[index] & mask; word != 0; word &= word - 1) {
            if (!visit(first + index * 64 + std::countr_zero(word))) {
                return false;
            }
        }
    }
    return true;
}

template <typename Visit>
bool ChunkView::descend(ChunkIndex chunk, ItemNumber from, Visit visit) const {
    if (bitmap == nullptr) {
        const auto* end = std::upper_bound(array, array + size, from);
        return std::all_of(std::make_reverse_iterator(end), std::make_reverse_iterator(array), visit);
    }
    from = std::min(from, last_item_of(chunk));
    uint64_t mask = ~uint64_t{0} >> (63 - (from & 63));
    for (int index = Bitmap::word_of(from); index >= 0; --index, mask = ~uint64_t{0}) {
        for (uint64_t word = bitmap->words[index] & mask; word != 0; word ^= std::bit_floor(word)) {
            if (!visit(first_item_of(chunk) + index * 64 + 63 - std::countl_zero(word))) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace tagging
