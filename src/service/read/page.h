// A page of items that comes back full, although the permit may refuse some.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// Takes reachable items in order, each with what the caller knows of it, until it is full. From a restricted
// item on it holds them back, so as to ask the permit about a batch at a time.
template <typename Extra>
class Page {
  public:
    using Give = std::function<void(const ItemSummary&, Extra&)>;

    Page(Visibility& visibility, size_t max_items, Give give)
        : visibility_(visibility), room_(max_items), give_(std::move(give)) {}

    // Returns false once no more are wanted.
    bool offer(ItemSummary item, Extra extra = {}) {
        // A damaged index must not show an item from another scope.
        if (!visibility_.reaches(item)) {
            fail_on_corrupt_index();
        }
        if (held_.empty() && !item.restricted) {
            give(item, extra);
            return room_ > 0;
        }
        held_.emplace_back(std::move(item), std::move(extra));
        if (held_.size() >= std::clamp(room_, min_batch_, Permit::kMaxBatch)) {
            release();
            min_batch_ = std::min(min_batch_ * 2, Permit::kMaxBatch);
        }
        return room_ > 0;
    }

    // Must follow the last offer.
    void release() {
        std::vector<const ItemSummary*> items;
        items.reserve(held_.size());
        for (const auto& [item, extra] : held_) {
            items.push_back(&item);
        }
        const std::vector<bool> permitted = visibility_.permitted(items);
        for (size_t i = 0; i < held_.size(); ++i) {
            if (permitted[i]) {
                give(held_[i].first, held_[i].second);
            }
        }
        held_.clear();
    }

  private:
    void give(const ItemSummary& item, Extra& extra) {
        if (room_ > 0) {
            give_(item, extra);
            --room_;
        }
    }

    Visibility& visibility_;
    size_t room_;
    Give give_;
    std::vector<std::pair<ItemSummary, Extra>> held_;
    size_t min_batch_ = 16;
};

}  // namespace tagging
