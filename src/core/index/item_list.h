// A decoded list of items, of which only some chunks may be at hand.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/index/chunk.h"

namespace tagging {

class ItemList {
  public:
    // A bitmap is four times the size of this many items, but from here on it is the quicker to intersect.
    static constexpr int32_t kMinBitmapItems = 512;

    [[nodiscard]] std::optional<ChunkView> view(ChunkIndex index) const;

    [[nodiscard]] bool has_any_at_hand() const { return flat_ || !chunks_.empty(); }

    // True only if the whole list is at hand.
    [[nodiscard]] bool known_to_be_empty() const { return flat_ && items_.empty(); }

    // A chunk that is not at hand counts as full.
    [[nodiscard]] double most_items(ChunkIndex last_chunk) const;

    void set_whole(std::vector<ItemNumber> items);
    ChunkView set_chunk(ChunkIndex index, ChunkView view, int32_t min_bitmap_items = kMinBitmapItems);

    // Does nothing if the item's chunk is not at hand.
    void flip(ItemNumber item);

    void drop_chunk(ChunkIndex index);

    [[nodiscard]] size_t bytes() const;

  private:
    struct Chunk {
        std::unique_ptr<Bitmap> bitmap;
        std::vector<ItemNumber> array;
        int32_t size = -1;  // not at hand

        [[nodiscard]] size_t bytes() const;
    };

    // Most lists are short, and are kept whole in one array.
    bool flat_ = false;
    std::vector<ItemNumber> items_;

    std::vector<Chunk> chunks_;
    size_t chunk_bytes_ = 0;
};

}  // namespace tagging
