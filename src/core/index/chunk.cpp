#include "core/index/chunk.h"

#include <utility>

#include "core/base/sorting.h"

namespace tagging {
namespace {

// Below this ratio of sizes, a binary search for each item beats spreading the other side into a bitmap.
constexpr int kSearchRatio = 16;

// Up to this many items, sorting them beats clearing and counting a bitmap.
constexpr int kMaxSortedUnion = 32;

using Words [[gnu::vector_size(32), gnu::may_alias]] = uint64_t;
constexpr int kVectors = sizeof(Bitmap) / sizeof(Words);

const Words* vectors_of(const Bitmap& bitmap) {
    return reinterpret_cast<const Words*>(bitmap.words.data());
}

Words* vectors_of(Bitmap& bitmap) {
    return reinterpret_cast<Words*>(bitmap.words.data());
}

// Returns false if no bit is left.
TAGGING_PER_PROCESSOR bool and_words(const Bitmap& left, const Bitmap& right, uint64_t invert, Bitmap& out) {
    Words any = {};
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) {
        any |= vectors_of(out)[index] = vectors_of(left)[index] & (vectors_of(right)[index] ^ invert);
    }
    return (any[0] | any[1] | any[2] | any[3]) != 0;
}

TAGGING_PER_PROCESSOR void or_words(const Bitmap& left, const Bitmap& right, Bitmap& out) {
#pragma GCC unroll 4
    for (int index = 0; index < kVectors; ++index) {
        vectors_of(out)[index] = vectors_of(left)[index] | vectors_of(right)[index];
    }
}

TAGGING_PER_PROCESSOR int32_t count_bits(const Bitmap& bitmap) {
    const auto& words = bitmap.words;
    int32_t count = 0;
#pragma GCC unroll 2
    for (int index = 0; index < Bitmap::kWords; index += 4) {
        count += (std::popcount(words[index]) + std::popcount(words[index + 1])) +
                 (std::popcount(words[index + 2]) + std::popcount(words[index + 3]));
    }
    return count;
}

// It writes this many for a word, whether it has them or not, which makes its branches predictable.
constexpr int kListedAtOnce = 4;

TAGGING_PER_PROCESSOR ItemNumber* list_bits(const Bitmap& bitmap, ItemNumber first, ItemNumber* out) {
    std::array<uint16_t, Bitmap::kWords> filled;
    size_t count = 0;
#pragma GCC unroll 4
    for (int index = 0; index < Bitmap::kWords; ++index) {
        filled[count] = index;
        count += bitmap.words[index] != 0 ? 1 : 0;
    }
    for (const int index : std::span(filled).first(count)) {
        uint64_t word = bitmap.words[index];
        ItemNumber* next = out;
        out += std::popcount(word);
        do {
#pragma GCC unroll 4
            for (int i = 0; i < kListedAtOnce; ++i, word &= word - 1) {
                *next++ = first + index * 64 + std::countr_zero(word);
            }
        } while (word != 0);
    }
    return out;
}

TAGGING_PER_PROCESSOR void spread(std::span<const ItemNumber> items, Bitmap& into) {
    for (const ItemNumber item : items) {
        into.set(item);
    }
}

// Without a branch, since about half of the outcomes would be mispredicted.
TAGGING_PER_PROCESSOR int32_t probe(std::span<const ItemNumber> items, const Bitmap& bitmap, bool keep_shared,
                                    ItemNumber* out) {
    int32_t kept = 0;
    for (const ItemNumber item : items) {
        out[kept] = item;
        kept += bitmap.test(item) == keep_shared ? 1 : 0;
    }
    return kept;
}

std::array<void*, 8> spare_bitmaps;
size_t spare_count = 0;

}  // namespace

void* Bitmap::operator new(size_t size, std::align_val_t alignment) {
    return spare_count > 0 ? spare_bitmaps[--spare_count] : ::operator new(size, alignment);
}

void Bitmap::operator delete(void* memory, std::align_val_t alignment) noexcept {
    if (spare_count < spare_bitmaps.size()) {
        spare_bitmaps[spare_count++] = memory;
    } else {
        ::operator delete(memory, alignment);
    }
}

int32_t ChunkView::count() const {
    return counted ? size : count_bits(*bitmap);
}

void ChunkView::list(ChunkIndex chunk, std::vector<ItemNumber>& items) const {
    if (bitmap == nullptr) {
        items.assign(array, array + size);
        return;
    }
    items.resize(count() + kListedAtOnce);
    items.resize(list_bits(*bitmap, first_item_of(chunk), items.data()) - items.data());
}

ChunkView view_of(std::span<const ItemNumber> items, ChunkIndex chunk) {
    const auto first = std::lower_bound(items.begin(), items.end(), first_item_of(chunk));
    const auto end = std::upper_bound(first, items.end(), last_item_of(chunk));
    return {nullptr, std::to_address(first), static_cast<int32_t>(end - first)};
}

void add_counts(std::span<const int32_t> counts, std::span<int32_t> sums) {
    using Counts [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(4)]] = int32_t;
    constexpr size_t kAtOnce = sizeof(Counts) / sizeof(int32_t);
    size_t next = 0;
    for (; next + kAtOnce <= counts.size(); next += kAtOnce) {
        *reinterpret_cast<Counts*>(&sums[next]) += *reinterpret_cast<const Counts*>(&counts[next]);
    }
    for (; next < counts.size(); ++next) {
        sums[next] += counts[next];
    }
}

Bitmap& Combiner::own_bitmap() {
    if (!bitmap_) {
        bitmap_ = std::make_unique_for_overwrite<Bitmap>();
    }
    return *bitmap_;
}

ChunkView Combiner::filter(ChunkView array, ChunkView other, bool keep_shared) {
    if (other.bitmap == nullptr && array.size * kSearchRatio >= other.size) {
        own_bitmap().words.fill(0);
        spread(other.items(), *bitmap_);
        other.bitmap = bitmap_.get();
    }
    // If the array is our own it is large enough already, and so stays where it is.
    if (array_.size() < static_cast<size_t>(array.size)) {
        array_.resize(array.size);
    }
    if (other.bitmap != nullptr) {
        return {nullptr, array_.data(), probe(array.items(), *other.bitmap, keep_shared, array_.data())};
    }
    int32_t kept = 0;
    for (const ItemNumber item : array.items()) {
        array_[kept] = item;
        kept += other.contains(item) == keep_shared ? 1 : 0;
    }
    return {nullptr, array_.data(), kept};
}

ChunkView Combiner::intersect(ChunkView left, ChunkView right) {
    if (left.bitmap == nullptr) {
        return filter(left, right, true);
    }
    if (right.bitmap == nullptr) {
        return filter(right, left, true);
    }
    const bool any = and_words(*left.bitmap, *right.bitmap, 0, own_bitmap());
    return any ? ChunkView{bitmap_.get(), nullptr, std::min(left.size, right.size), false} : ChunkView{};
}

ChunkView Combiner::subtract(ChunkView left, ChunkView right) {
    if (right.size == 0) {
        return left;
    }
    if (left.bitmap == nullptr) {
        return filter(left, right, false);
    }
    Bitmap& out = own_bitmap();
    if (right.bitmap != nullptr) {
        const bool any = and_words(*left.bitmap, *right.bitmap, ~uint64_t{0}, out);
        return any ? ChunkView{&out, nullptr, left.size, false} : ChunkView{};
    }
    if (left.bitmap != &out) {
        out = *left.bitmap;
    }
    for (const ItemNumber item : right.items()) {
        left.size -= out.test(item) ? 1 : 0;
        out.words[Bitmap::word_of(item)] &= ~Bitmap::bit_of(item);
    }
    return {&out, nullptr, left.size, left.counted};
}

ChunkView Combiner::unite(std::span<const ChunkView> views) {
    if (views.size() <= 1) {
        return views.empty() ? ChunkView{} : views.front();
    }
    int64_t total = 0;
    bool arrays_only = true;
    for (const ChunkView& view : views) {
        total += view.size;
        arrays_only = arrays_only && view.bitmap == nullptr;
    }
    if (arrays_only && total <= kMaxSortedUnion) {
        array_.clear();
        for (const ChunkView& view : views) {
            array_.insert(array_.end(), view.array, view.array + view.size);
        }
        sort_unique(array_);
        return {nullptr, array_.data(), static_cast<int32_t>(array_.size())};
    }
    Bitmap& out = own_bitmap();
    const Bitmap* so_far = nullptr;
    for (const ChunkView& view : views) {
        if (view.bitmap != nullptr && so_far != nullptr) {
            or_words(*std::exchange(so_far, &out), *view.bitmap, out);
        } else if (view.bitmap != nullptr) {
            so_far = view.bitmap;
        }
    }
    if (so_far == nullptr) {
        out.words.fill(0);
    } else if (so_far != &out) {
        out = *so_far;
    }
    for (const ChunkView& view : views) {
        if (view.bitmap == nullptr) {
            spread(view.items(), out);
        }
    }
    return {&out, nullptr, static_cast<int32_t>(std::min<int64_t>(total, kChunkItems)), false};
}

}  // namespace tagging
