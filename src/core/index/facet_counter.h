// Counts the tags on a set of items, a chunk at a time.
#pragma once

#include <optional>

#include "core/index/ancestor_table.h"
#include "core/index/forward_chunk.h"

namespace tagging {

struct FacetCounts {
    std::vector<int32_t> by_tag;
    std::optional<std::vector<TagId>> few;  // all whose counts may not be zero, if those are few
};

class FacetCounter {
  public:
    // Takes a part of a stream of items' tags, and gives the tags to count for it.
    using Expand = std::function<std::span<const TagId>(std::span<const TagId>)>;

    explicit FacetCounter(Expand expand = {});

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

    // Only an expansion needs to know where an item starts.
    static TagId* start_item(TagId* end, size_t marks) {
        *end = kNextItem;
        return end + marks;
    }
    std::span<const TagId> gathered(const TagId* end) const;
    void gather_entries(std::span<const Entry> entries);

    void make_room_for(std::span<const TagId> tags);
    void settle_changes(const ForwardFragment& fragment);

    std::span<const ItemNumber> items_;  // those that later fragments may hold
    ItemNumber last_started_ = -1;
    Expand expand_;
    size_t marks_per_item_;

    // Items are first counted as stored. Those that have changed are counted again at the end.
    std::vector<Entry> changes_;
    size_t first_unsettled_ = 0;
    std::vector<Entry> stored_before_changes_;

    std::unique_ptr<TagId[]> gathered_;
    TagId* gathered_end_;
    int32_t step_ = 1;
    bool has_counted_ = false;
    std::vector<int32_t> counts_;
};

}  // namespace tagging
