#include "core/index/item_set.h"

#include <functional>
#include <numeric>

#include "core/base/sorting.h"

namespace tagging {
namespace {

class Fixed final : public ItemSource {
  public:
    explicit Fixed(std::vector<ItemNumber> items) : items_(std::move(items)) {}

    ChunkView view(ChunkIndex chunk) override { return view_of(items_, chunk); }
    bool contains(ItemNumber item) override { return std::ranges::binary_search(items_, item); }
    [[nodiscard]] double most_items() const override { return static_cast<double>(items_.size()); }

  private:
    std::vector<ItemNumber> items_;
};

class Bitmaps final : public ItemSource {
  public:
    Bitmaps(std::vector<std::unique_ptr<Bitmap>> chunks, double most_items)
        : chunks_(std::move(chunks)), most_items_(most_items) {}

    [[nodiscard]] double most_items() const override { return most_items_; }

    ChunkView view(ChunkIndex chunk) override {
        const bool has_any = chunk < std::ssize(chunks_) && chunks_[chunk];
        return has_any ? ChunkView{chunks_[chunk].get(), nullptr, kChunkItems, false} : ChunkView{};
    }

  private:
    std::vector<std::unique_ptr<Bitmap>> chunks_;
    double most_items_;
};

class Remembered final : public ItemSource {
  public:
    Remembered(ItemSet set, ChunkIndex last_chunk) : set_(std::move(set)), last_chunk_(last_chunk) {}

    ChunkView view(ChunkIndex chunk) override {
        const std::optional<ChunkView> known = known_.view(chunk);
        return known ? *known : known_.set_chunk(chunk, set_->view(chunk));
    }
    [[nodiscard]] double most_items() const override { return known_.most_items(last_chunk_); }

  private:
    ItemSet set_;
    ChunkIndex last_chunk_;
    ItemList known_;
};

bool is_in_any(const std::vector<ItemSet>& sets, ItemNumber item) {
    return std::ranges::any_of(sets, [&](const ItemSet& set) { return set->contains(item); });
}

// Remembers its last answer, so that two users of one set do not overwrite each other's view.
class Combination : public ItemSource {
  public:
    ChunkView view(ChunkIndex chunk) final {
        if (chunk != last_chunk_) {
            operands_.clear();
            last_view_ = combine(chunk);
            last_chunk_ = chunk;
        }
        return last_view_;
    }

  protected:
    virtual ChunkView combine(ChunkIndex chunk) = 0;

    Combiner combiner_;
    std::vector<ChunkView> operands_;

  private:
    ChunkIndex last_chunk_ = -1;
    ChunkView last_view_;
};

class Union final : public Combination {
  public:
    explicit Union(std::vector<ItemSet> sets) : sets_(std::move(sets)) {}

    bool contains(ItemNumber item) override { return is_in_any(sets_, item); }

    [[nodiscard]] double most_items() const override {
        return std::transform_reduce(sets_.begin(), sets_.end(), 0.0, std::plus(),
                                     std::mem_fn(&ItemSource::most_items));
    }

  private:
    ChunkView combine(ChunkIndex chunk) override {
        for (const ItemSet& set : sets_) {
            if (const ChunkView view = set->view(chunk); view.size > 0) {
                operands_.push_back(view);
            }
        }
        return combiner_.unite(operands_);
    }

    std::vector<ItemSet> sets_;
};

class Intersection final : public Combination {
  public:
    Intersection(std::vector<ItemSet> required, std::vector<ItemSet> excluded)
        : required_(std::move(required)), excluded_(std::move(excluded)) {}

    bool contains(ItemNumber item) override {
        return std::ranges::all_of(required_, [&](const ItemSet& set) { return set->contains(item); }) &&
               !is_in_any(excluded_, item);
    }

    [[nodiscard]] double most_items() const override {
        double least = ItemSource::most_items();
        for (const ItemSet& set : required_) {
            least = std::min(least, set->most_items());
        }
        return least;
    }

    ItemSource& candidates() override {
        const auto is_left_out = [](const ItemSet& set) { return set->is_better_tested(); };
        if (!candidates_ &&
            (std::ranges::any_of(required_, is_left_out) || std::ranges::any_of(excluded_, is_left_out))) {
            std::vector<ItemSet> required = required_;
            std::vector<ItemSet> excluded = excluded_;
            std::erase_if(required, is_left_out);
            std::erase_if(excluded, is_left_out);
            if (required.empty()) {
                required.push_back(required_.front());
            }
            candidates_ = intersection_of(std::move(required), std::move(excluded));
        }
        return candidates_ ? *candidates_ : *this;
    }

  private:
    ChunkView combine(ChunkIndex chunk) override {
        for (ItemSet& set : required_) {
            operands_.push_back(set->view(chunk));
            if (operands_.back().size == 0) {
                // It is the likeliest to be empty in the next chunk too.
                std::swap(set, required_.front());
                return {};
            }
        }
        std::ranges::sort(operands_, {}, &ChunkView::size);
        ChunkView result = operands_.front();
        for (size_t i = 1; i < operands_.size() && result.size > 0; ++i) {
            result = combiner_.intersect(result, operands_[i]);
        }
        for (size_t i = 0; i < excluded_.size() && result.size > 0; ++i) {
            result = combiner_.subtract(result, excluded_[i]->view(chunk));
        }
        return result.size > 0 ? result : ChunkView{};
    }

    std::vector<ItemSet> required_;
    std::vector<ItemSet> excluded_;
    ItemSet candidates_;
};

}  // namespace

ItemSet set_of(std::vector<ItemNumber> sorted_items) {
    return sorted_items.empty() ? nullptr : std::make_shared<Fixed>(std::move(sorted_items));
}

ItemSet union_of(std::vector<ItemSet> sets) {
    std::erase(sets, nullptr);
    if (sets.size() <= 1) {
        return sets.empty() ? nullptr : sets.front();
    }
    return std::make_shared<Union>(std::move(sets));
}

ItemSet intersection_of(std::vector<ItemSet> required, std::vector<ItemSet> excluded) {
    constexpr size_t kMaxSeparateExclusions = 4;
    if (std::find(required.begin(), required.end(), nullptr) != required.end()) {
        return nullptr;
    }
    std::erase(excluded, nullptr);
    if (required.size() == 1 && excluded.empty()) {
        return required.front();
    }
    if (excluded.size() > kMaxSeparateExclusions) {
        excluded = {union_of(std::move(excluded))};
    }
    return std::make_shared<Intersection>(std::move(required), std::move(excluded));
}

ItemSet remembered(ItemSet set, ChunkIndex last_chunk) {
    return set ? std::make_shared<Remembered>(std::move(set), last_chunk) : nullptr;
}

Bitmap& UnionBuilder::bitmap_for(ChunkIndex index) {
    chunks_.resize(std::max<size_t>(chunks_.size(), index + 1));
    std::unique_ptr<Bitmap>& chunk = chunks_[index];
    chunk = chunk ? std::move(chunk) : std::make_unique<Bitmap>();
    return *chunk;
}

void UnionBuilder::add(ItemNumber item) {
    constexpr size_t kMaxSortedItems = 512;
    constexpr size_t kMaxAscendingItems = 8192;
    ++added_;
    ascending_ = ascending_ && (singles_.empty() || singles_.back() < item);
    singles_.push_back(item);
    if (singles_.size() > (ascending_ ? kMaxAscendingItems : kMaxSortedItems)) {
        spread_singles();
    }
}

void UnionBuilder::spread_singles() {
    for (const ItemNumber item : singles_) {
        bitmap_for(chunk_of(item)).set(item);
    }
    singles_.clear();
}

void UnionBuilder::add(std::span<const ItemNumber> items) {
    added_ += static_cast<double>(items.size());
    while (!items.empty()) {
        const ChunkIndex index = chunk_of(items.front());
        Bitmap& chunk = bitmap_for(index);
        const std::span<const ItemNumber> in_chunk = view_of(items, index).items();
        for (const ItemNumber item : in_chunk) {
            chunk.set(item);
        }
        items = items.subspan(in_chunk.size());
    }
}

ItemSet UnionBuilder::finish() && {
    if (chunks_.empty()) {
        if (!ascending_) {
            sort_unique(singles_);
        }
        return set_of(std::move(singles_));
    }
    spread_singles();
    return std::make_shared<Bitmaps>(std::move(chunks_), added_);
}

void Membership::turn_to(ChunkIndex chunk) {
    constexpr int32_t kMinBitmapItemsToTest = 32;
    if (set_) {
        const std::optional<ChunkView> known = known_.view(chunk);
        view_ = known ? *known : known_.set_chunk(chunk, set_->view(chunk), kMinBitmapItemsToTest);
    }
    chunk_ = chunk;
}

}  // namespace tagging
