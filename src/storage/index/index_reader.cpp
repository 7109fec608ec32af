#include "storage/index/index_reader.h"

#include "storage/cache/replay.h"
#include "storage/index/blocks.h"

namespace tagging {
namespace {

// A list this short is read whole. A longer one is read a chunk at a time, as searches reach it.
constexpr size_t kMaxBlocksReadWhole = 6;

constexpr size_t kMinTagsInCachedUnion = 16;

// Each write to the tenant is replayed into every cached union, so there are few. Returns false if all are in
// use by the read that started at the given time.
template <typename Value>
bool make_room(LruMap<std::string, Value>& unions, uint64_t read_started_at) {
    constexpr size_t kMaxUnions = 32;
    if (unions.size() >= kMaxUnions) {
        std::vector<Use> uses;
        unions.list_uses(uses);
        unions.erase_used_until(std::min(std::ranges::min(uses, {}, &Use::time).time, read_started_at));
    }
    return unions.size() < kMaxUnions;
}

std::vector<ItemNumber> numbers_of(const std::vector<Entry>& entries) {
    std::vector<ItemNumber> numbers(entries.size());
    std::ranges::transform(entries, numbers.begin(),
                           [](Entry entry) { return static_cast<ItemNumber>(entry.major); });
    return numbers;
}

}  // namespace

class IndexReader::StoredList final : public ItemSource {
  public:
    StoredList(IndexReader& index, std::string list, LruMap<std::string, ItemList>::Slot& slot)
        : index_(index), list_(std::move(list)), slot_(slot) {}

    ChunkView view(ChunkIndex chunk) override {
        if (const std::optional<ChunkView> cached = slot_.value.view(chunk)) {
            return *cached;
        }
        const std::vector<ItemNumber> items =
            numbers_of(index_.entries(list_, {first_item_of(chunk)}, {last_item_of(chunk)}));
        index_.cache_.lists.change(slot_,
                                   [&](ItemList& list) { list.set_chunk(chunk, view_of(items, chunk)); });
        return *slot_.value.view(chunk);
    }

  private:
    IndexReader& index_;
    std::string list_;
    LruMap<std::string, ItemList>::Slot& slot_;
};

// Its parts are looked at only for a chunk that the cache lacks.
template <typename Value>
class IndexReader::CachedUnion final : public ItemSource {
  public:
    using Values = LruMap<std::string, Value>;

    CachedUnion(IndexReader& index, Values& map, typename Values::Slot& slot)
        : index_(index), map_(map), slot_(slot) {}

    ChunkView view(ChunkIndex chunk) override {
        if (const std::optional<ChunkView> cached = slot_.value.items.view(chunk)) {
            return *cached;
        }
        if (!parts_) {
            parts_ = index_.union_of_lists(slot_.value);
        }
        const ChunkView united = *parts_ ? (*parts_)->view(chunk) : ChunkView{};
        map_.change(slot_, [&](Value& value) { value.items.set_chunk(chunk, united); });
        return *slot_.value.items.view(chunk);
    }

  private:
    IndexReader& index_;
    Values& map_;
    typename Values::Slot& slot_;
    std::optional<ItemSet> parts_;
};

ItemSet IndexReader::union_of_lists(const ScopeSet& set) {
    std::vector<ItemSet> lists;
    for (const std::string& scope : set.scopes) {
        lists.push_back(items(list_key(ListKind::Scope, scope)));
    }
    return union_of(std::move(lists));
}

ItemSet IndexReader::union_of_lists(std::span<const TagId> tags) {
    std::vector<ItemSet> lists;
    lists.reserve(tags.size());
    for (const TagId tag : tags) {
        lists.push_back(items(list_key(ListKind::Tag, tag)));
    }
    return union_of(std::move(lists));
}

ItemSet IndexReader::items_with_any(std::span<const TagId> tags) {
    if (tags.size() < kMinTagsInCachedUnion) {
        return union_of_lists(tags);
    }
    const std::string_view key(reinterpret_cast<const char*>(tags.data()), tags.size_bytes());
    auto* slot = cache_.tag_unions.find(key);
    if (slot == nullptr) {
        if (!make_room(cache_.tag_unions, started_at_)) {
            return union_of_lists(tags);
        }
        TagUnion united{{tags.begin(), tags.end()}, {}};
        std::ranges::sort(united.tags);
        slot = &cache_.tag_unions.put(std::string(key), std::move(united));
    }
    return std::make_shared<CachedUnion<TagUnion>>(*this, cache_.tag_unions, *slot);
}

TagId IndexReader::highest_tag() {
    std::optional<TagId>& highest = cache_.vocabulary.highest_tag;
    if (!highest) {
        highest = static_cast<TagId>(store_.highest_number<Tag>(cache_.tenant.id));
    }
    return *highest;
}

Backlog& IndexReader::uncompacted() {
    if (!cache_.uncompacted) {
        LogCursor cursor = cache_.compacted;
        Backlog& backlog = cache_.uncompacted.emplace();
        read_log(store_, cache_.tenant.id, cursor, nullptr,
                 [&](LogEntry& entry) { backlog.add(std::move(entry.bytes)); });
    }
    return *cache_.uncompacted;
}

std::optional<std::vector<Entry>> IndexReader::entries_within(size_t max_blocks, std::string_view list,
                                                              Entry first, Entry last) {
    std::vector<Entry> entries;
    if (!read_entries(store_, cache_.tenant.id, list, first, last, entries, max_blocks)) {
        return std::nullopt;
    }
    const std::vector<Entry> changes = uncompacted().changes_to(list);
    apply_changes(shape_of(list), entries,
                  {std::ranges::lower_bound(changes, first), std::ranges::upper_bound(changes, last)});
    return entries;
}

void IndexReader::for_each_stretch(std::string_view prefix, const Backlog::Visit& visit) {
    std::vector<Entry> decoded;
    read_fragments(store_, cache_.tenant.id, prefix, [&](const Fragment& fragment) {
        decoded.clear();
        decode(fragment, decoded);
        visit(fragment.list, decoded);
    });
    uncompacted().for_each_list(prefix, visit);
}

std::vector<Entry> IndexReader::entries(std::string_view list, Entry first, Entry last) {
    return entries_within(SIZE_MAX, list, first, last).value();
}

std::vector<Entry> IndexReader::entries_before(std::string_view list, Entry end, size_t count) {
    std::vector<Entry> changes = uncompacted().changes_to(list);
    changes.erase(std::ranges::lower_bound(changes, end), changes.end());
    // Each change may take a stored entry away, though few do.
    for (size_t wanted = count;; wanted *= 2) {
        std::vector<Entry> entries = read_entries_before(store_, cache_.tenant.id, list, end, wanted);
        const bool all_read = entries.size() < wanted;
        const auto first_change =
            all_read ? changes.begin() : std::ranges::lower_bound(changes, entries.front());
        apply_changes(shape_of(list), entries, {first_change, changes.end()});
        if (all_read || entries.size() >= count) {
            std::ranges::reverse(entries);
            entries.resize(std::min(entries.size(), count));
            return entries;
        }
    }
}

ItemSet IndexReader::items(const std::string& list) {
    auto* slot = cache_.lists.find(list);
    if (slot == nullptr) {
        ItemList loaded;
        if (const auto whole = entries_within(kMaxBlocksReadWhole, list, kFirstEntry, kLastEntry)) {
            loaded.set_whole(numbers_of(*whole));
        }
        slot = &cache_.lists.put(list, std::move(loaded));
    }
    return slot->value.known_to_be_empty() ? nullptr : std::make_shared<StoredList>(*this, list, *slot);
}

IndexReader::Scopes& IndexReader::scopes(const std::string& key,
                                         const std::function<std::vector<std::string_view>()>& names) {
    if (Scopes* cached = cache_.scope_sets.find(key)) {
        return *cached;
    }
    make_room(cache_.scope_sets, started_at_);
    ScopeSet set;
    for (const std::string_view name : names()) {
        set.scopes.emplace(name);
    }
    return cache_.scope_sets.put(key, std::move(set));
}

ItemSet IndexReader::items_in(Scopes& scopes) {
    return scopes.value.is_everything()
               ? items(list_key(ListKind::All))
               : std::make_shared<CachedUnion<ScopeSet>>(*this, cache_.scope_sets, scopes);
}

const std::vector<int32_t>& IndexReader::usage_in(Scopes& scopes) {
    if (!scopes.value.usage) {
        std::vector<int32_t> usage;
        for (const std::string& scope : scopes.value.scopes) {
            for_each_stretch(
                scope == kEveryScope ? list_key(ListKind::Usage) : list_key(ListKind::ScopeUsage, scope),
                [&](std::string_view, const std::vector<Entry>& uses) { add_usage(usage, uses); });
        }
        usage.shrink_to_fit();
        cache_.scope_sets.change(scopes, [&](ScopeSet& set) { set.usage = std::move(usage); });
    }
    return *scopes.value.usage;
}

std::span<const Completion> IndexReader::completions_starting_with(ListKind kind, char first_byte) {
    const std::string prefix = list_key(kind) + first_byte;
    if (const auto* cached = cache_.completion_buckets.find(prefix)) {
        return cached->value.completions;
    }
    CompletionBucket bucket;
    for_each_stretch(prefix, [&](std::string_view list, const std::vector<Entry>& changes) {
        for (const Entry change : changes) {
            bucket.add(list, change);
        }
    });
    bucket.completions.shrink_to_fit();
    return cache_.completion_buckets.put(prefix, std::move(bucket)).value.completions;
}

int64_t IndexReader::count(const ItemSet& set) const {
    int64_t total = 0;
    for (ChunkIndex chunk = 0; set && chunk <= chunk_of(highest_item()); ++chunk) {
        pg::check_for_interrupts();
        total += set->view(chunk).count();
    }
    return total;
}

std::vector<ItemNumber> IndexReader::numbers_in(const ItemSet& set) const {
    std::vector<ItemNumber> numbers;
    ascend(set, 0, [&](ItemNumber item) {
        numbers.push_back(item);
        return true;
    });
    return numbers;
}

}  // namespace tagging
