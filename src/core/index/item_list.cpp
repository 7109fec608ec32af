#include "core/index/item_list.h"

namespace tagging {
namespace {

constexpr size_t kMaxFlatItems = 2048;

void flip_in(std::vector<ItemNumber>& items, ItemNumber item) {
    const auto place = std::lower_bound(items.begin(), items.end(), item);
    if (place != items.end() && *place == item) {
        items.erase(place);
    } else {
        items.insert(place, item);
    }
}

}  // namespace

std::optional<ChunkView> ItemList::view(ChunkIndex index) const {
    if (flat_) {
        return view_of(items_, index);
    }
    if (static_cast<size_t>(index) >= chunks_.size() || chunks_[index].size < 0) {
        return std::nullopt;
    }
    const Chunk& chunk = chunks_[index];
    return ChunkView{chunk.bitmap.get(), chunk.array.data(), chunk.size};
}

double ItemList::most_items(ChunkIndex last_chunk) const {
    auto items = static_cast<double>(items_.size());
    for (ChunkIndex index = 0; !flat_ && index <= last_chunk; ++index) {
        items += index < std::ssize(chunks_) && chunks_[index].size >= 0 ? chunks_[index].size : kChunkItems;
    }
    return items;
}

void ItemList::set_whole(std::vector<ItemNumber> items) {
    *this = {};
    if (items.size() <= kMaxFlatItems) {
        flat_ = true;
        items_ = std::move(items);
        return;
    }
    for (ChunkIndex index = chunk_of(items.back()); index >= 0; --index) {
        set_chunk(index, view_of(items, index));
    }
}

ChunkView ItemList::set_chunk(ChunkIndex index, ChunkView view, int32_t min_bitmap_items) {
    Chunk made{nullptr, {}, view.count()};
    if (made.size < min_bitmap_items) {
        view.list(index, made.array);
        made.array.shrink_to_fit();
    } else if (view.bitmap != nullptr) {
        made.bitmap = std::make_unique<Bitmap>(*view.bitmap);
    } else {
        made.bitmap = std::make_unique<Bitmap>();
        for (const ItemNumber item : view.items()) {
            made.bitmap->set(item);
        }
    }
    if (static_cast<size_t>(index) >= chunks_.size()) {
        chunks_.resize(index + 1);
    }
    chunk_bytes_ += made.bytes() - chunks_[index].bytes();
    chunks_[index] = std::move(made);
    return *this->view(index);
}

void ItemList::flip(ItemNumber item) {
    if (flat_) {
        flip_in(items_, item);
        if (items_.size() > kMaxFlatItems) {
            set_whole(std::move(items_));
        }
        return;
    }
    const ChunkIndex index = chunk_of(item);
    if (!view(index)) {
        return;
    }
    Chunk& chunk = chunks_[index];
    if (chunk.bitmap) {
        chunk.bitmap->flip(item);
        chunk.size += chunk.bitmap->test(item) ? 1 : -1;
        return;
    }
    chunk_bytes_ -= chunk.bytes();
    flip_in(chunk.array, item);
    chunk_bytes_ += chunk.bytes();
    chunk.size = static_cast<int32_t>(chunk.array.size());
    if (chunk.size >= kMinBitmapItems) {
        set_chunk(index, *view(index));
    }
}

void ItemList::drop_chunk(ChunkIndex index) {
    chunk_bytes_ -= chunks_.at(index).bytes();
    chunks_[index] = {};
}

size_t ItemList::Chunk::bytes() const {
    return (bitmap ? sizeof(Bitmap) : 0) + array.capacity() * sizeof(ItemNumber);
}

size_t ItemList::bytes() const {
    return items_.capacity() * sizeof(ItemNumber) + chunks_.capacity() * sizeof(Chunk) + chunk_bytes_;
}

}  // namespace tagging
