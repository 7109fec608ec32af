// A tenant's posting index as one snapshot shows it: its blocks with the log laid over them.
#pragma once

#include "core/index/facet_counter.h"
#include "core/index/item_set.h"
#include "storage/cache/cache.h"

namespace tagging {

// The sets and references that it hands out live no longer than it does.
class IndexReader {
  public:
    IndexReader(pg::Store& store, TenantCache& cache) : store_(store), cache_(cache) {}

    [[nodiscard]] ItemNumber highest_item() const { return cache_.highest_item; }
    TagId highest_tag();

    // A list of the shape Numbers.
    ItemSet items(const std::string& list);

    // The union of some tags' own lists.
    ItemSet items_with_any(std::span<const TagId> tags);

    // These are not cached.
    std::vector<Entry> entries(std::string_view list, Entry first = kFirstEntry, Entry last = kLastEntry);
    // The last `count` entries before `end`, latest first.
    std::vector<Entry> entries_before(std::string_view list, Entry end, size_t count);

    // `names` is asked only for a key that the cache lacks. An empty scope is that of items with none.
    using Scopes = LruMap<std::string, ScopeSet>::Slot;
    Scopes& scopes(const std::string& key, const std::function<std::vector<std::string_view>()>& names);
    ItemSet items_in(Scopes& scopes);

    // For each tag, how many unrestricted items in these scopes carry it. Later tags have none.
    const std::vector<int32_t>& usage_in(Scopes& scopes);

    // For each tag, how many of a set's items carry it, merges and hiding aside.
    FacetCounts count_tags_on(const ItemSet& set);

    std::span<const Completion> completions_starting_with(ListKind kind, char first_byte);

    int64_t count(const ItemSet& set) const;

    // These visit item numbers from a given one on, until `visit` returns false.
    template <typename Visit>
    void ascend(const ItemSet& set, ItemNumber from, Visit visit) const {
        for (ChunkIndex chunk = chunk_of(from); set && chunk <= chunk_of(highest_item()); ++chunk) {
            pg::check_for_interrupts();
            if (!set->view(chunk).ascend(chunk, from, visit)) {
                return;
            }
        }
    }

    template <typename Visit>
    void descend(const ItemSet& set, ItemNumber from, Visit visit) const {
        for (ChunkIndex chunk = chunk_of(std::min(from, highest_item())); set && chunk >= 0; --chunk) {
            pg::check_for_interrupts();
            if (!set->view(chunk).descend(chunk, from, visit)) {
                return;
            }
        }
    }

    std::vector<ItemNumber> numbers_in(const ItemSet& set) const;

  private:
    class StoredList;
    template <typename Value>
    class CachedUnion;

    ItemSet union_of_lists(const ScopeSet& set);
    ItemSet union_of_lists(const TagUnion& set) { return union_of_lists(set.tags); }
    ItemSet union_of_lists(std::span<const TagId> tags);

    const ForwardChunk& forward_chunk(ChunkIndex chunk, size_t items_wanted);

    Backlog& uncompacted();
    // For lists of counts, which add up: visits what each block holds of those with a prefix, and then their
    // changes.
    void for_each_stretch(std::string_view prefix, const Backlog::Visit& visit);
    std::optional<std::vector<Entry>> entries_within(size_t max_blocks, std::string_view list, Entry first,
                                                     Entry last);

    pg::Store& store_;
    TenantCache& cache_;
    uint64_t started_at_ = next_use_time();
};

}  // namespace tagging
