// What a cache holds of the tags on one chunk of items: a copy of the stored groups, or only a note of how
// much reading them has cost.
#pragma once

#include <memory>

#include "core/index/chunk.h"
#include "core/index/forward_run.h"

namespace tagging {

class ForwardChunk {
  public:
    [[nodiscard]] bool at_hand() const { return bytes_ != nullptr; }
    [[nodiscard]] std::span<const ForwardGroup> groups() const { return groups_; }

    [[nodiscard]] std::span<const Entry> changes() const { return changes_; }  // which the groups lack

    // Nearly always the first group that reaches an item, and never a later one. There must be groups.
    [[nodiscard]] const ForwardGroup* group_near(ItemNumber item) const {
        const size_t step = std::min<size_t>(static_cast<uint32_t>(item) % kChunkItems / kItemsPerStep,
                                             first_reaching_.size() - 1);
        const ForwardGroup* group = &groups_[first_reaching_[step]];
        return group +
               (static_cast<int>(group->last_item() < item) & static_cast<int>(group != &groups_.back()));
    }

    // Returns the sum so far.
    int64_t note_cost(int64_t cost) { return cost_ += cost; }

    // The groups come one after the other, each as put_text writes it.
    void fill(std::string_view groups, std::vector<Entry> changes);

    // Past so many changes that a new copy would be cheaper, it drops this one.
    void apply(std::span<const Entry> changes);

    [[nodiscard]] size_t bytes() const {
        return size_ + groups_.capacity() * sizeof(ForwardGroup) +
               first_reaching_.capacity() * sizeof(uint32_t) + changes_.capacity() * sizeof(Entry);
    }

  private:
    static constexpr uint32_t kItemsPerStep = 64;

    std::unique_ptr<char[]> bytes_;
    size_t size_ = 0;
    std::vector<ForwardGroup> groups_;
    std::vector<uint32_t> first_reaching_;  // for each step of items, up to the last group's
    std::vector<Entry> changes_;
    size_t max_changes_ = 0;
    int64_t cost_ = 0;
};

}  // namespace tagging
