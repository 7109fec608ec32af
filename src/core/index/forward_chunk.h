// What a cache holds of the tags on one chunk of items: a copy of the stored fragments, or only a note of how
// much reading them has cost.
#pragma once

#include <memory>

#include "core/index/chunk.h"
#include "core/index/forward_fragment.h"

namespace tagging {

class ForwardChunk {
  public:
    [[nodiscard]] bool at_hand() const { return bytes_ != nullptr; }
    [[nodiscard]] std::span<const ForwardFragment> fragments() const { return fragments_; }

    [[nodiscard]] std::span<const Entry> changes() const { return changes_; }  // which the fragments lack

    // Nearly always the first fragment that reaches an item, and never a later one. There must be fragments.
    [[nodiscard]] const ForwardFragment* fragment_near(ItemNumber item) const {
        const size_t step = std::min<size_t>(static_cast<uint32_t>(item) % kChunkItems / kItemsPerStep,
                                             first_reaching_.size() - 1);
        const ForwardFragment* fragment = &fragments_[first_reaching_[step]];
        return fragment + (static_cast<int>(fragment->last_item() < item) &
                           static_cast<int>(fragment != &fragments_.back()));
    }

    // Returns the sum so far.
    int64_t note_cost(int64_t cost) { return cost_ += cost; }

    // The fragments come one after the other, each as put_text writes it.
    void fill(std::string_view fragments, std::vector<Entry> changes);

    // Past so many changes that a new copy would be cheaper, it drops this one.
    void apply(std::span<const Entry> changes);

    [[nodiscard]] size_t bytes() const {
        return size_ + fragments_.capacity() * sizeof(ForwardFragment) +
               first_reaching_.capacity() * sizeof(uint32_t) + changes_.capacity() * sizeof(Entry);
    }

  private:
    static constexpr uint32_t kItemsPerStep = 64;

    std::unique_ptr<char[]> bytes_;
    size_t size_ = 0;
    std::vector<ForwardFragment> fragments_;
    std::vector<uint32_t> first_reaching_;  // for each step of items, up to the last fragment's
    std::vector<Entry> changes_;
    size_t max_changes_ = 0;
    int64_t cost_ = 0;
};

}  // namespace tagging
