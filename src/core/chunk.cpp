#include "core/chunk.h"

// The loader picks the version that the processor can run.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define TAGGING_PER_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TAGGING_PER_PROCESSOR
#endif

namespace tagging {
namespace {

// Below this ratio of sizes, a binary search for each item beats spreading the other side into a bitmap.
constexpr int kSearchRatio = 16;

// Up to this many items, sorting them beats clearing and counting a bitmap.
constexpr int kMaxSortedUnion = 32;

TAGGING_PER_PROCESSOR int32_t and_words(const Bitmap& left, const Bitmap& right, uint64_t invert,
                                        Bitmap& out) {
    int32_t count = 0;
#pragma GCC unroll 8
    for (int index = 0; index < Bitmap::kWords; ++index) {
        const uint64_t word = left.words[index] & (right.words[index] ^ invert);
        out.words[index] = word;
        count += std::popcount(word);
    }
    return count;
}

TAGGING_PER_PROCESSOR void or_words(const Bitmap& __restrict from, Bitmap& __restrict into) {
    for (int index = 0; index < Bitmap::kWords; ++index) {
        into.words[index] |= from.words[index];
    }
}

TAGGING_PER_PROCESSOR int32_t count_bits(const Bitmap& bitmap) {
    int32_t count = 0;
#pragma GCC unroll 8
    for (const uint64_t word : bitmap.words) {
        count += std::popcount(word);
    }
    return count;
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

}  // namespace

bool Piece::contains(ItemNumber item) const {
    return bitmap != nullptr ? bitmap->test(item) : std::binary_search(array, array + size, item);
}

Piece piece_of(std::span<const ItemNumber> items, ChunkIndex chunk) {
    const auto first = std::lower_bound(items.begin(), items.end(), first_item_of(chunk));
    const auto end = std::upper_bound(first, items.end(), last_item_of(chunk));
    return {nullptr, std::to_address(first), static_cast<int32_t>(end - first)};
}

Bitmap& Combiner::own_bitmap() {
    if (!bitmap_) {
        bitmap_ = std::make_unique_for_overwrite<Bitmap>();
    }
    return *bitmap_;
}

Piece Combiner::filter(Piece array, Piece other, bool keep_shared) {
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

Piece Combiner::intersect(Piece left, Piece right) {
    if (left.bitmap == nullptr) {
        return filter(left, right, true);
    }
    if (right.bitmap == nullptr) {
        return filter(right, left, true);
    }
    const int32_t size = and_words(*left.bitmap, *right.bitmap, 0, own_bitmap());
    return {bitmap_.get(), nullptr, size};
}

Piece Combiner::subtract(Piece left, Piece right) {
    if (right.size == 0) {
        return left;
    }
    if (left.bitmap == nullptr) {
        return filter(left, right, false);
    }
    Bitmap& out = own_bitmap();
    if (right.bitmap != nullptr) {
        return {&out, nullptr, and_words(*left.bitmap, *right.bitmap, ~uint64_t{0}, out)};
    }
    if (left.bitmap != &out) {
        out = *left.bitmap;
    }
    for (const ItemNumber item : right.items()) {
        left.size -= out.test(item) ? 1 : 0;
        out.words[Bitmap::word_of(item)] &= ~Bitmap::bit_of(item);
    }
    return {&out, nullptr, left.size};
}

Piece Combiner::unite(std::span<const Piece> pieces) {
    if (pieces.size() <= 1) {
        return pieces.empty() ? Piece{} : pieces.front();
    }
    int64_t total = 0;
    bool arrays_only = true;
    for (const Piece& piece : pieces) {
        total += piece.size;
        arrays_only = arrays_only && piece.bitmap == nullptr;
    }
    if (arrays_only && total <= kMaxSortedUnion) {
        array_.clear();
        for (const Piece& piece : pieces) {
            array_.insert(array_.end(), piece.array, piece.array + piece.size);
        }
        std::sort(array_.begin(), array_.end());
        array_.erase(std::unique(array_.begin(), array_.end()), array_.end());
        return {nullptr, array_.data(), static_cast<int32_t>(array_.size())};
    }
    Bitmap& out = own_bitmap();
    out.words.fill(0);
    for (const Piece& piece : pieces) {
        if (piece.bitmap != nullptr) {
            or_words(*piece.bitmap, out);
        } else {
            spread(piece.items(), out);
        }
    }
    return {&out, nullptr, count_bits(out)};
}

}  // namespace tagging
