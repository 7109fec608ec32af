// A tenant's lists as one snapshot shows them: the blocks, with the recent changes laid over them.
#pragma once

#include <list>

#include "core/index/facet_counter.h"
#include "core/index/item_set.h"
#include "core/index/text_fragment.h"
#include "storage/cache/cache.h"
#include "storage/index/block_reader.h"

namespace tagging {

// The sets and views that it hands out live no longer than it does. Long lists go through the cache.
class ListReader {
  public:
    ListReader(pg::Store& store, TenantCache& cache)
        : store_(store),
          cache_(cache),
          blocks_(store, cache.tenant.id, cache.state.kinds, cache.blocks, cache.hints) {}

    BlockReader& blocks() { return blocks_; }

    // Several lists are quickest in the order of their keys.
    using ListAt = std::function<std::string(size_t)>;

    // A list of the shape Numbers.
    ItemSet items(const std::string& list);
    ItemSet items_in_any(size_t lists, const ListAt& list_at);

    // A list of counts by tag.
    std::span<const int32_t> usage(const std::string& list);
    Usage summed_usage(size_t lists, const ListAt& list_at);

    // From a list of the shape Texts; empty if there is none. Valid until the next call.
    std::string_view text(ListKind kind, int32_t number) { return first_text(kind, {&number, 1}); }
    // The same for rising numbers. `visit` must not use this reader.
    void for_each_text(ListKind kind, std::span<const int32_t> numbers, auto visit) {
        for (; !numbers.empty(); numbers = numbers.subspan(1)) {
            visit(numbers.front(), first_text(kind, numbers));
        }
    }

    std::vector<Entry> entries(std::string_view list, Entry first = kFirstEntry, Entry last = kLastEntry);

    // Visits a list of the shape Pairs from an entry on, until `visit` returns false.
    void walk(std::string_view list, Entry from, bool backward, auto visit) {
        walk_blocks(list, from, backward, [&](std::span<const Entry> entries) {
            return backward ? std::all_of(entries.rbegin(), entries.rend(), visit)
                            : std::ranges::all_of(entries, visit);
        });
    }

    // The last `count` entries before `end`, latest first.
    std::vector<Entry> entries_before(std::string_view list, Entry end, size_t count);

    // Visits in order the lists, of a kind that is found by prefix, whose keys start so. A list may come in
    // parts.
    void for_each_list(std::string_view prefix,
                       const std::function<void(std::string_view, std::span<const Entry>)>& visit);

    // The same lists as they lie: first their recent changes, and then their blocks, in order. After each
    // block, `go_on` is given the position reached. It returns one to skip to, or none to stop.
    using GoOn = std::function<std::optional<std::string>(std::string_view reached)>;
    void scan(std::string_view prefix, const std::function<void(const Fragment&)>& visit, const GoOn& go_on);

    // As (item, tag). Valid until the next call.
    std::span<const Entry> tags_on(ItemNumber item);

    // Counts the tags on some items of one chunk.
    void count_tags(std::span<const ItemNumber> items, FacetCounter& counter);

  private:
    class LongList;

    void walk_blocks(std::string_view list, Entry from, bool backward,
                     const std::function<bool(std::span<const Entry>)>& visit);

    void add_usage(const std::string& list, Usage& sum);
    // Returns the work that it took.
    size_t read_usage(const std::string& list, Usage& sum);

    // Null, with the items in `short_list`, for a list that is not worth caching.
    ItemSet long_list(const std::string& list, std::vector<ItemNumber>& short_list);

    // Returns the work that it took.
    size_t read_numbers(std::string_view list, ItemNumber first, ItemNumber last,
                        std::vector<ItemNumber>& numbers);
    const ForwardChunk* forward_copy(const std::string& list, ChunkIndex chunk, size_t items_wanted);
    std::string_view first_text(ListKind kind, std::span<const int32_t> rising_numbers);
    void read_ahead(const std::string& list, size_t index, size_t lists, const ListAt& list_at, bool whole);
    void read_stored_tags(ItemNumber item);

    pg::Store& store_;
    TenantCache& cache_;
    BlockReader blocks_;
    std::list<Usage> short_usages_;

    // Texts that are asked for in a row are mostly in one list, and often in one fragment.
    std::pair<ListKind, int32_t> text_list_;
    std::vector<TextFragment> text_changes_;
    BlockReader::Block text_block_;
    std::optional<TextFragment> stored_texts_;  // in that block
    std::string text_;

    // The same for the tags on items.
    ChunkIndex tags_chunk_ = -1;
    std::vector<Entry> tag_changes_;
    BlockReader::Block tags_block_;
    std::optional<ForwardFragment> stored_tags_;
    std::vector<Entry> tags_;
};

}  // namespace tagging
