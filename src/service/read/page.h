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

    // The same for an item that is yet to be read. A batch of those takes far less time than each by itself.
    bool offer(ItemNumber item, Extra extra) {
        constexpr size_t kMostUnread = 256;
        const size_t batch = std::min(room_, kMostUnread);
        unread_.reserve(batch);
        unread_.emplace_back(item, std::move(extra));
        if (unread_.size() >= batch) {
            read_unread();
        }
        return room_ > 0;
    }

    // Must follow the last offer.
    void finish() {
        read_unread();
        release();
    }

  private:
    void read_unread() {
        std::vector<ItemNumber> numbers(unread_.size());
        std::ranges::transform(unread_, numbers.begin(), [](const auto& one) { return one.first; });
        std::ranges::sort(numbers);
        std::vector<ItemSummary> items = visibility_.reader().index.items(numbers);
        for (auto next = unread_.begin(); next != unread_.end() && room_ > 0; ++next) {
            offer(std::move(items[std::ranges::lower_bound(numbers, next->first) - numbers.begin()]),
                  std::move(next->second));
        }
        unread_.clear();
    }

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

    void give(const ItemSummary& item, Extra& extra) {
        if (room_ > 0) {
            give_(item, extra);
            --room_;
        }
    }

    Visibility& visibility_;
    size_t room_;
    Give give_;
    std::vector<std::pair<ItemNumber, Extra>> unread_;
    std::vector<std::pair<ItemSummary, Extra>> held_;
    size_t min_batch_ = 16;
};

}  // namespace tagging
