// Counts the tags on a set of items, a chunk at a time.
#pragma once

#include <optional>

#include "core/index/forward_chunk.h"

namespace tagging {

struct FacetCounts {
    std::vector<int32_t> by_tag;
    std::optional<std::vector<TagId>> few;  // all whose counts may not be zero, if those are few
};

class FacetCounter {
  public:
    FacetCounter();

    // Counts a chunk's items from its copy.
    void add_chunk(std::span<const ItemNumber> items, const ForwardChunk& copy);

    // Or else begins with them, and the settled changes that the chunk's fragments lack. The items are
    // borrowed.
    void start_chunk(std::span<const ItemNumber> items, std::span<const Entry> changes);
    // Takes those fragments in order. Any that holds none of the items may be left out.
    void add(const ForwardFragment& fragment);

    FacetCounts finish() &&;

  private:
    static constexpr size_t kTagsPerBatch = 2048;

    TagId* with_room(TagId* end) { return end < &gathered_[kTagsPerBatch] ? end : count_batch(end); }
    TagId* count_batch(const TagId* end);

    void make_room_for(std::span<const TagId> tags);
    void settle_changes(const ForwardFragment& fragment);

    std::span<const ItemNumber> items_;  // those that later fragments may hold
    std::vector<Entry> changes_;         // to the items, last first
    std::unique_ptr<TagId[]> gathered_;
    TagId* gathered_end_;
    std::vector<TagId> taken_off_;
    bool has_counted_ = false;
    std::vector<int32_t> counts_;
};

}  // namespace tagging
