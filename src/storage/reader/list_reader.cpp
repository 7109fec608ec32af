#include "storage/reader/list_reader.h"

#include <map>

namespace tagging {
namespace {

// A list this short is read whole. A longer one is read a chunk at a time, as searches reach it.
constexpr size_t kMaxBlocksReadWhole = 6;

// Work is counted in stored entries. A list that takes less to read is not worth its room in the cache.
constexpr size_t kWorkWorthCaching = 1024;
constexpr size_t kWorkPerChange = 16;

// Cached counts have a place for every tag. With more places for each entry they save too little for their
// room.
constexpr size_t kMaxPlacesPerEntry = 4;

std::string position_of_text(ListKind kind, int32_t number) {
    return position_of(list_key(kind, TextFragment::list_of(number)),
                       {int64_t{number} << TextFragment::kWordBits});
}

}  // namespace

class ListReader::LongList final : public ItemSource {
  public:
    LongList(ListReader& reader, std::string list, LruMap<ItemList>::Slot& slot)
        : reader_(reader), list_(std::move(list)), slot_(slot) {}

    ChunkView view(ChunkIndex chunk) override {
        if (const std::optional<ChunkView> cached = slot_.value.view(chunk)) {
            return *cached;
        }
        std::vector<ItemNumber> items;
        reader_.read_numbers(list_, first_item_of(chunk), last_item_of(chunk), items);
        reader_.cache_.decoded.lists.change(
            slot_, [&](ItemList& list) { list.set_chunk(chunk, view_of(items, chunk)); });
        return *slot_.value.view(chunk);
    }

    [[nodiscard]] double most_items() const override {
        return slot_.value.most_items(chunk_of(reader_.cache_.highest_item));
    }

  private:
    ListReader& reader_;
    std::string list_;
    LruMap<ItemList>::Slot& slot_;
};

// It may give numbers outside the range too, and those may be wrong.
size_t ListReader::read_numbers(std::string_view list, ItemNumber first, ItemNumber last,
                                std::vector<ItemNumber>& numbers) {
    blocks_.for_each_fragment(list, position_of(list, {first}), position_of(list, {last}),
                              [&](const Fragment& fragment) { decode(fragment, numbers); });
    std::vector<ItemNumber> flips;
    cache_.recent.for_each_fragment(list, [&](const Fragment& fragment) { decode(fragment, flips); });
    const size_t work = numbers.size() + flips.size() * kWorkPerChange;
    std::erase_if(flips, [&](ItemNumber item) { return item < first || item > last; });
    flip_numbers(numbers, flips);
    return work;
}

ItemSet ListReader::items(const std::string& list) {
    std::vector<ItemNumber> short_list;
    ItemSet set = long_list(list, short_list);
    return set ? set : set_of(std::move(short_list));
}

// Reads a list's first block, with those of the next lists that the cache lacks.
void ListReader::read_ahead(const std::string& list, size_t index, size_t lists, const ListAt& list_at,
                            bool whole) {
    constexpr size_t kMostListsAhead = 64;
    const auto is_cached = [&](const std::string& one) {
        return shape_of(one) == Shape::Counts ? cache_.decoded.usages.find(one) != nullptr
                                              : cache_.decoded.lists.find(one) != nullptr;
    };
    if (!blocks_.may_have(list) || is_cached(list)) {
        return;
    }
    const size_t end = std::min(lists, index + kMostListsAhead);
    blocks_.block_at(list, [&](std::string_view bound) -> std::optional<std::string> {
        for (; index < end; ++index) {
            std::string next = list_at(index);
            if (whole && bound.starts_with(next) && order_of(bound, position_of(next, kLastEntry)) < 0) {
                return position_after(bound);
            }
            if (order_of(next, bound) > 0 && !is_cached(next)) {
                return next;
            }
        }
        return std::nullopt;
    });
}

ItemSet ListReader::items_in_any(size_t lists, const ListAt& list_at) {
    // The builder takes a bitmap for each chunk.
    const bool builds = lists > 1 + static_cast<size_t>(chunk_of(cache_.highest_item));
    std::vector<ItemSet> sets;
    UnionBuilder short_lists;
    std::vector<ItemNumber> short_list;
    for (size_t next = 0; next < lists; ++next, short_list.clear()) {
        pg::check_for_interrupts();
        const std::string list = list_at(next);
        read_ahead(list, next, lists, list_at, chunk_of(cache_.highest_item) == 0);
        if (ItemSet set = builds ? long_list(list, short_list) : items(list)) {
            sets.push_back(std::move(set));
        }
        short_lists.add(short_list);
    }
    sets.push_back(std::move(short_lists).finish());
    return union_of(std::move(sets));
}

ItemSet ListReader::long_list(const std::string& list, std::vector<ItemNumber>& short_list) {
    LruMap<ItemList>& lists = cache_.decoded.lists;
    auto* slot = lists.find(list);
    if (slot == nullptr) {
        const bool is_long = chunk_of(cache_.highest_item) > 0 &&
                             blocks_.has_more_than(kMaxBlocksReadWhole, list, position_of(list, kFirstEntry),
                                                   position_of(list, kLastEntry));
        const size_t work =
            is_long ? SIZE_MAX : read_numbers(list, 0, std::numeric_limits<ItemNumber>::max(), short_list);
        if (work < kWorkWorthCaching) {
            return nullptr;
        }
        ItemList loaded;
        if (!is_long) {
            loaded.set_whole(short_list);
        }
        short_list.clear();
        slot = &lists.put(list, std::move(loaded));
    }
    return slot->value.known_to_be_empty() ? nullptr : std::make_shared<LongList>(*this, list, *slot);
}

size_t ListReader::read_usage(const std::string& list, Usage& sum) {
    constexpr size_t kManyTags = 4096;
    size_t work = 0;
    bool has_grown = sum.by_tag.size() >= kManyTags;
    const auto add = [&](const Fragment& fragment) {
        // Growing by steps would cost more than the reading. The extra room is for new tags.
        if (!has_grown && (has_grown = sum.by_tag.size() >= kManyTags)) {
            const auto tags = static_cast<size_t>(store_.highest_number<Tag>(cache_.tenant.id));
            sum.by_tag.resize(std::max(sum.by_tag.size(), tags + tags / 8));
        }
        work += add_counts(fragment, sum.by_tag) + kWorkPerChange;
    };
    blocks_.for_each_fragment(list, add);
    cache_.recent.for_each_fragment(list, add);
    return work;
}

// Only reading a list tells whether it is worth caching. One that is gets a note, for the next read to heed.
void ListReader::add_usage(const std::string& list, Usage& sum) {
    if (cache_.decoded.usages.find(list) != nullptr) {
        const std::span<const int32_t> counts = usage(list);
        sum.by_tag.resize(std::max(sum.by_tag.size(), counts.size()));
        add_counts(counts, sum.by_tag);
    } else if (const size_t work = read_usage(list, sum);
               work >= std::max(kWorkWorthCaching, sum.by_tag.size() / kMaxPlacesPerEntry)) {
        cache_.decoded.usages.put(list, {});
    }
}

Usage ListReader::summed_usage(size_t lists, const ListAt& list_at) {
    Usage sum;
    for (size_t next = 0; next < lists; ++next) {
        const std::string list = list_at(next);
        read_ahead(list, next, lists, list_at, true);
        add_usage(list, sum);
    }
    return sum;
}

std::span<const int32_t> ListReader::usage(const std::string& list) {
    if (const auto* cached = cache_.decoded.usages.find(list); cached != nullptr && cached->value.at_hand()) {
        return cached->value.by_tag;
    }
    Usage usage;
    if (read_usage(list, usage) < kWorkWorthCaching) {
        return short_usages_.emplace_back(std::move(usage)).by_tag;
    }
    usage.by_tag.shrink_to_fit();
    return cache_.decoded.usages.put(list, std::move(usage)).value.by_tag;
}

std::string_view ListReader::first_text(ListKind kind, std::span<const int32_t> rising_numbers) {
    const int32_t number = rising_numbers.front();
    const auto list = [&] { return list_key(kind, TextFragment::list_of(number)); };
    if (const std::pair wanted(kind, TextFragment::list_of(number)); wanted != text_list_) {
        text_list_ = wanted;
        stored_texts_.reset();
        text_changes_.clear();
        cache_.recent.for_each_fragment(
            list(), [&](const Fragment& change) { text_changes_.emplace_back(change.encoded); });
    }
    if (!stored_texts_ || !stored_texts_->covers(number)) {
        stored_texts_.reset();
        text_block_ = blocks_.block_at(position_of_text(kind, number), [&](std::string_view bound) {
            const auto next = std::ranges::partition_point(rising_numbers.subspan(1), [&](int32_t later) {
                return order_of(position_of_text(kind, later), bound) <= 0;
            });
            return next != rising_numbers.end() ? std::optional(position_of_text(kind, *next)) : std::nullopt;
        });
        BlockReader::visit_fragments(*text_block_, list(), [&](const Fragment& stored) {
            if (const TextFragment texts(stored.encoded); texts.covers(number)) {
                stored_texts_ = texts;
            }
        });
    }
    text_.clear();
    if (stored_texts_) {
        stored_texts_->apply_to(number, text_);
    }
    for (const TextFragment& change : text_changes_) {
        if (change.covers(number)) {
            change.apply_to(number, text_);
        }
    }
    return text_;
}

std::vector<Entry> ListReader::entries(std::string_view list, Entry first, Entry last) {
    std::vector<Entry> entries;
    blocks_.for_each_fragment(list, position_of(list, first), position_of(list, last),
                              [&](const Fragment& fragment) { decode(fragment, entries); });
    const std::vector<Entry> changes = cache_.recent.changes_to(list);
    apply_changes(shape_of(list), entries,
                  {std::ranges::lower_bound(changes, first), std::ranges::upper_bound(changes, last)});
    entries.erase(std::ranges::upper_bound(entries, last), entries.end());
    entries.erase(entries.begin(), std::ranges::lower_bound(entries, first));
    return entries;
}

void ListReader::walk_blocks(std::string_view list, Entry from, bool backward,
                             const std::function<bool(std::span<const Entry>)>& visit) {
    const std::vector<Entry> changes = cache_.recent.changes_to(list);
    const auto first_change_after = [&](std::string_view bound) {
        return std::ranges::partition_point(changes,
                                            [&](Entry change) { return position_of(list, change) <= bound; });
    };
    std::vector<Entry> entries;
    for (auto block = blocks_.block_at(position_of(list, from));;
         block = backward ? blocks_.previous(*block) : blocks_.next(*block)) {
        pg::check_for_interrupts();
        entries.clear();
        BlockReader::visit_fragments(*block, list,
                                     [&](const Fragment& fragment) { decode(fragment, entries); });
        apply_changes(shape_of(list), entries,
                      {first_change_after(block->after), first_change_after(block->bound)});
        const auto wanted = backward ? std::span(entries.begin(), std::ranges::upper_bound(entries, from))
                                     : std::span(std::ranges::lower_bound(entries, from), entries.end());
        if (!visit(wanted) || !(backward ? block->after : block->bound).starts_with(list)) {
            return;
        }
    }
}

std::vector<Entry> ListReader::entries_before(std::string_view list, Entry end, size_t count) {
    std::vector<Entry> latest_first;
    walk(list, end, true, [&](Entry entry) {
        if (entry != end) {
            latest_first.push_back(entry);
        }
        return latest_first.size() < count;
    });
    return latest_first;
}

void ListReader::for_each_list(std::string_view prefix,
                               const std::function<void(std::string_view, std::span<const Entry>)>& visit) {
    // The few lists that have changed are put together here, and visited in their turn.
    std::map<std::string_view, std::vector<Entry>> changed;
    cache_.recent.for_each_fragment(prefix,
                                    [&](const Fragment& change) { decode(change, changed[change.list]); });
    const auto visit_changed_before = [&](std::string_view end) {
        for (auto first = changed.begin(); first != changed.end() && first->first < end;
             first = changed.erase(first)) {
            settle(shape_of(prefix), first->second);
            visit(first->first, first->second);
        }
    };
    std::vector<Entry> entries;
    blocks_.for_each_fragment(prefix, [&](const Fragment& stored) {
        visit_changed_before(stored.list);
        if (!changed.empty() && changed.begin()->first == stored.list) {
            return decode(stored, changed.begin()->second);
        }
        entries.clear();
        decode(stored, entries);
        visit(stored.list, entries);
    });
    visit_changed_before(kLastPosition);
}

void ListReader::scan(std::string_view prefix, const std::function<void(const Fragment&)>& visit,
                      const GoOn& go_on) {
    cache_.recent.for_each_fragment(prefix, visit);
    if (!blocks_.may_have(prefix)) {
        return;
    }
    for (BlockReader::Block block = blocks_.block_at(prefix);;) {
        pg::check_for_interrupts();
        BlockReader::visit_fragments(*block, prefix, visit);
        const std::optional<std::string> next =
            block->bound.starts_with(prefix) ? go_on(block->bound) : std::nullopt;
        if (!next) {
            return;
        }
        block = *next > block->bound ? blocks_.block_at(*next) : blocks_.next(*block);
    }
}

// A copy costs about as much as a pass over the blocks, so it is made once reads have cost that twice. If
// the whole tenant's copies cannot fit, they take only free room: they would push out each other.
const ForwardChunk* ListReader::forward_copy(const std::string& list, ChunkIndex chunk, size_t items_wanted) {
    constexpr int64_t kFewestItemsInTenant = 16384;
    constexpr int64_t kItemsPerBlock = 200;
    constexpr size_t kUsualBytesPerItem = 10;
    constexpr int64_t kPassesBeforeNextTry = 64;
    if (cache_.highest_item < kFewestItemsInTenant) {
        return nullptr;
    }
    auto& slot = cache_.decoded.forward.find_or_add(list);
    const int64_t items = std::min(cache_.highest_item, last_item_of(chunk)) - first_item_of(chunk) + 1;
    const size_t share = cache_capacity() / 4 * 3;
    const bool all_fit = cache_.highest_item * kUsualBytesPerItem <= share;
    const size_t room = share - std::min(share, all_fit ? cache_.decoded.forward.bytes() : cache_.bytes());
    if (!slot.value.at_hand() &&
        slot.value.note_cost(std::min(static_cast<int64_t>(items_wanted) * kItemsPerBlock, items)) >=
            2 * items &&
        items * kUsualBytesPerItem <= room) {
        std::string fragments;
        fragments.reserve(items * kUsualBytesPerItem);
        blocks_.for_each_fragment(list, [&](const Fragment& fragment) {
            if (fragments.size() <= room) {
                put_text(fragments, fragment.encoded);
            }
        });
        if (fragments.size() > room) {
            slot.value.note_cost(-kPassesBeforeNextTry * items);
        } else {
            cache_.decoded.forward.change(
                slot, [&](ForwardChunk& copy) { copy.fill(fragments, cache_.recent.changes_to(list)); });
        }
    }
    return slot.value.at_hand() ? &slot.value : nullptr;
}

std::span<const Entry> ListReader::tags_on(ItemNumber item) {
    if (std::exchange(tags_chunk_, chunk_of(item)) != chunk_of(item)) {
        tag_changes_ = cache_.recent.changes_to(list_key(ListKind::Forward, tags_chunk_));
    }
    tags_.clear();
    if (stored_tags_ && stored_tags_->first_item() < item && item < stored_tags_->last_item()) {
        stored_tags_->decode(item, tags_);
    } else {
        read_stored_tags(item);
    }
    if (!tag_changes_.empty()) {
        apply_changes(Shape::Carried, tags_,
                      {std::ranges::lower_bound(tag_changes_, item, {}, &Entry::major),
                       std::ranges::upper_bound(tag_changes_, item, {}, &Entry::major)});
    }
    return tags_;
}

void ListReader::read_stored_tags(ItemNumber item) {
    const std::string list = list_key(ListKind::Forward, chunk_of(item));
    const std::string last = position_of(list, {item, kLastEntry.minor});
    for (tags_block_ = blocks_.block_at(position_of(list, {item, 0}));;
         tags_block_ = blocks_.next(*tags_block_)) {
        stored_tags_.reset();
        BlockReader::visit_fragments(*tags_block_, list, [&](const Fragment& stored) {
            if (const ForwardFragment fragment(stored.encoded); fragment.first_item() <= item) {
                stored_tags_.emplace(fragment).decode(item, tags_);
            }
        });
        if (order_of(tags_block_->bound, last) >= 0) {
            return;
        }
    }
}

void ListReader::count_tags(std::span<const ItemNumber> items, FacetCounter& counter) {
    const ChunkIndex chunk = chunk_of(items.front());
    const std::string list = list_key(ListKind::Forward, chunk);
    if (const ForwardChunk* copy = forward_copy(list, chunk, items.size())) {
        return counter.add_chunk(items, *copy);
    }
    counter.start_chunk(items, cache_.recent.changes_to(list));
    const auto items_after = [&](std::string_view bound) -> std::span<const ItemNumber> {
        // An item's tags can go on in the next block.
        const int64_t reached = bound.starts_with(list) ? item_in(bound, list) : INT64_MAX;
        return {std::ranges::lower_bound(items, reached), items.end()};
    };
    const auto next_wanted = [&](std::string_view bound) {
        const std::span<const ItemNumber> rest = items_after(bound);
        return rest.empty()
                   ? std::nullopt
                   : std::optional(std::max(position_of(list, {rest.front(), 0}), position_after(bound)));
    };
    for (std::optional position = position_of(list, {items.front(), 0}); position;) {
        const BlockReader::Block block = blocks_.block_at(*position, next_wanted);
        BlockReader::visit_fragments(
            *block, list, [&](const Fragment& stored) { counter.add(ForwardFragment(stored.encoded)); });
        items = items_after(block->bound);
        position = next_wanted(block->bound);
    }
}

}  // namespace tagging
