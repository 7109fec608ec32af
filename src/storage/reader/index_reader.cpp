#include "storage/reader/index_reader.h"

#include "core/base/sorting.h"
#include "storage/index/entries.h"

namespace tagging {
namespace {

// Fewer lists than this are quick to unite for each call.
constexpr size_t kFewestInCachedUnion = 16;

// Each write to the tenant is replayed into every cached union, so there are few. Returns false if all are in
// use by the read that started at the given time.
template <typename Value>
bool make_room(LruMap<Value>& unions, uint64_t read_started_at) {
    constexpr size_t kMaxUnions = 32;
    if (unions.size() >= kMaxUnions) {
        std::vector<Use> uses;
        unions.list_uses(uses);
        unions.erase_used_until(std::min(std::ranges::min(uses, {}, &Use::time).time, read_started_at));
    }
    return unions.size() < kMaxUnions;
}

}  // namespace

// Its parts are looked at only for a chunk that the cache lacks.
template <typename Value>
class IndexReader::CachedUnion final : public ItemSource {
  public:
    using Values = LruMap<Value>;

    CachedUnion(IndexReader& index, Values& map, typename Values::Slot& slot, size_t parts)
        : index_(index), map_(map), slot_(slot), part_count_(parts) {}

    [[nodiscard]] bool is_better_tested() const override {
        return may_test() && !slot_.value.items.has_any_at_hand();
    }

    [[nodiscard]] double most_items() const override {
        return slot_.value.items.most_items(chunk_of(index_.highest_item()));
    }

    bool contains(ItemNumber item) override {
        constexpr int kItemsPerBlock = 128;
        if (!may_test() || slot_.value.items.view(chunk_of(item))) {
            return ItemSource::contains(item);
        }
        const int block = item / kItemsPerBlock;
        slot_.value.blocks_tested += std::exchange(last_block_, block) != block ? 1 : 0;
        return index_.is_in_union(item, slot_.value);
    }

    ChunkView view(ChunkIndex chunk) override {
        if (const std::optional<ChunkView> cached = slot_.value.items.view(chunk)) {
            return *cached;
        }
        if (!parts_) {
            parts_ = index_.union_of_lists(slot_.value);
        }
        const ChunkView united = *parts_ ? (*parts_)->view(chunk) : ChunkView{};
        map_.change(slot_, [&](Value& value) { value.items.set_chunk(chunk, united); });
        slot_.value.blocks_tested = 0;
        return *slot_.value.items.view(chunk);
    }

  private:
    // Reads look at items' own scopes or tags, until that has taken as many blocks as the parts would.
    [[nodiscard]] bool may_test() const {
        return !parts_ && part_count_ >= kFewestInCachedUnion && slot_.value.blocks_tested < part_count_;
    }

    IndexReader& index_;
    Values& map_;
    typename Values::Slot& slot_;
    std::optional<ItemSet> parts_;
    size_t part_count_;
    int last_block_ = -1;
};

ItemSummary IndexReader::item(ItemNumber number) {
    return item_in_record(number, lists_.text(ListKind::ItemRecord, number));
}

std::vector<ItemSummary> IndexReader::items(std::span<const ItemNumber> rising_numbers) {
    std::vector<ItemSummary> found;
    found.reserve(rising_numbers.size());
    lists_.for_each_text(
        ListKind::ItemRecord, rising_numbers,
        [&](ItemNumber number, std::string_view record) { found.push_back(item_in_record(number, record)); });
    return found;
}

bool IndexReader::is_in_union(ItemNumber item, const ScopeSet& set) {
    const std::string_view record = lists_.text(ListKind::ItemRecord, item);
    return !record.empty() && set.contains(item_in_record(item, record).scope);
}

bool IndexReader::is_in_union(ItemNumber item, const TagUnion& set) {
    return set.has_any_of(tags_on(item));
}

std::vector<TagId> IndexReader::tags_on(ItemNumber item) {
    const std::span<const Entry> entries = lists_.tags_on(item);
    std::vector<TagId> tags(entries.size());
    std::ranges::transform(entries, tags.begin(),
                           [](Entry entry) { return static_cast<TagId>(entry.minor); });
    return tags;
}

ItemSet IndexReader::union_of_lists(const ScopeSet& set) {
    return lists_.items_in_any(set.scopes.size(),
                               [&](size_t i) { return list_key(ListKind::Scope, set.scopes[i]); });
}

ItemSet IndexReader::union_of_lists(ListKind kind, std::span<const TagId> tags) {
    return lists_.items_in_any(tags.size(), [&tags, kind](size_t i) { return list_key(kind, tags[i]); });
}

ItemSet IndexReader::items_with_any(std::span<const TagId> tags) {
    if (tags.size() < kFewestInCachedUnion) {
        return union_of_lists(ListKind::Tag, tags);
    }
    TagUnion united{{tags.begin(), tags.end()}};
    sort_unique(united.tags);
    const std::string key(reinterpret_cast<const char*>(united.tags.data()),
                          united.tags.size() * sizeof(TagId));
    LruMap<TagUnion>& unions = cache_.decoded.tag_unions;
    auto* slot = unions.find(key);
    if (slot == nullptr && !make_room(unions, started_at_)) {
        return union_of_lists(united);
    }
    return std::make_shared<CachedUnion<TagUnion>>(
        *this, unions, slot != nullptr ? *slot : unions.put(key, std::move(united)), tags.size());
}

ItemSet IndexReader::items_with_any(LruMap<Family>::Slot& family) {
    return std::make_shared<CachedUnion<Family>>(*this, cache_.decoded.implied.families, family,
                                                 family.value.tags.size());
}

ItemSet IndexReader::items_with_suggested_or_rejected(std::span<const TagId> tags) {
    return union_of_lists(ListKind::Dormant, tags);
}

ItemSet IndexReader::items_below_confidence(TagId tag, double confidence) {
    std::vector<ItemNumber> items;
    for (const Entry entry : lists_.entries(list_key(ListKind::Machine, tag), kFirstEntry,
                                            {confidence_bits(confidence) - 1, kLastEntry.minor})) {
        items.push_back(static_cast<ItemNumber>(entry.minor));
    }
    std::ranges::sort(items);
    return set_of(std::move(items));
}

IndexReader::Scopes& IndexReader::scopes(const std::string& key,
                                         const std::function<std::vector<std::string_view>()>& names) {
    LruMap<ScopeSet>& sets = cache_.decoded.scope_sets;
    if (Scopes* cached = sets.find(key)) {
        return *cached;
    }
    std::vector<std::string_view> given = names();
    sort_unique(given);
    ScopeSet set{{given.begin(), given.end()}};
    if (given.size() < kFewestInCachedUnion) {
        return few_scopes_.emplace_back(Scopes{std::move(set), {}});
    }
    make_room(sets, started_at_);
    return sets.put(key, std::move(set));
}

ItemSet IndexReader::items_in(Scopes& scopes) {
    if (scopes.value.scopes.size() >= kFewestInCachedUnion) {
        return std::make_shared<CachedUnion<ScopeSet>>(*this, cache_.decoded.scope_sets, scopes,
                                                       scopes.value.scopes.size());
    }
    return scopes.value.is_everything() ? all_items() : union_of_lists(scopes.value);
}

std::span<const int32_t> IndexReader::usage_in(Scopes& scopes) {
    ScopeSet& set = scopes.value;
    if (set.scopes.size() == 1) {
        return lists_.usage(set.is_everything() ? list_key(ListKind::Usage)
                                                : list_key(ListKind::ScopeUsage, set.scopes[0]));
    }
    if (!set.usage) {
        Usage sum = lists_.summed_usage(
            set.scopes.size(), [&](size_t i) { return list_key(ListKind::ScopeUsage, set.scopes[i]); });
        const auto keep = [&](ScopeSet& kept) { kept.usage = std::move(sum); };
        set.scopes.size() >= kFewestInCachedUnion ? cache_.decoded.scope_sets.change(scopes, keep)
                                                  : keep(set);
    }
    return set.usage->by_tag;
}

FacetCounts IndexReader::count_tags_on(const ItemSet& set) {
    FacetCounter counter;
    for (ChunkIndex chunk = 0; set && chunk <= chunk_of(highest_item()); ++chunk) {
        count_tags_on(chunk, set->view(chunk), counter);
    }
    return std::move(counter).finish();
}

void IndexReader::count_tags_on(ChunkIndex chunk, ChunkView items, FacetCounter& counter) {
    pg::check_for_interrupts();
    items.list(chunk, counted_items_);
    if (!counted_items_.empty()) {
        lists_.count_tags(counted_items_, counter);
    }
}

void IndexReader::for_each_items_tags(ChunkIndex chunk,
                                      const std::function<void(ItemNumber, std::vector<TagId>&)>& visit) {
    constexpr int64_t kItemsAtOnce = 4096;
    std::vector<TagId> tags;
    for (int64_t first = first_item_of(chunk); first <= std::min(highest_item(), last_item_of(chunk));
         first += kItemsAtOnce) {
        const std::vector<Entry> entries = lists_.entries(list_key(ListKind::Forward, chunk), {first, 0},
                                                          {first + kItemsAtOnce - 1, kLastEntry.minor});
        for (auto next = entries.begin(); next != entries.end(); tags.clear()) {
            pg::check_for_interrupts();
            const int64_t item = next->major;
            for (; next != entries.end() && next->major == item; ++next) {
                tags.push_back(static_cast<TagId>(next->minor));
            }
            visit(static_cast<ItemNumber>(item), tags);
        }
    }
}

void IndexReader::walk_back(const std::optional<std::vector<TagId>>& tags, TimeAndItem end,
                            const std::function<bool(TimeAndItem)>& visit) {
    constexpr size_t kFirstBatch = 32;
    constexpr size_t kMaxBatch = 16384;
    std::vector<std::string> timelines(tags ? 0 : 1, list_key(ListKind::Activity));
    for (const TagId tag : tags.value_or(std::vector<TagId>())) {
        timelines.push_back(list_key(ListKind::Timeline, tag));
    }
    for (size_t batch = kFirstBatch;; batch = std::min(batch * 4, kMaxBatch)) {
        std::vector<Entry> entries;
        for (const std::string& timeline : timelines) {
            const std::vector<Entry> more = lists_.entries_before(timeline, {end.time, end.item}, batch);
            const auto middle = entries.insert(entries.end(), more.begin(), more.end());
            std::inplace_merge(entries.begin(), middle, entries.end(), std::greater());
            entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
            // Past this many, one list's entries may come before some that another has yet to give.
            entries.resize(std::min(entries.size(), batch));
        }
        if (!std::ranges::all_of(entries,
                                 [&](Entry entry) {
                                     return visit(end = {entry.major, entry.minor});
                                 }) ||
            entries.size() < batch) {
            return;
        }
    }
}

std::vector<TimeAndItem> IndexReader::taggings_before(TagId tag, Microseconds time) {
    std::vector<TimeAndItem> found;
    for (const Entry entry : lists_.entries(list_key(ListKind::Timeline, tag), kFirstEntry, {time, 0})) {
        found.push_back({entry.major, entry.minor});
    }
    return found;
}

std::vector<TimeAndItem> IndexReader::times_between(TimesOf what, TimeAndItem from, TimeAndItem end,
                                                    bool backward, size_t count) {
    const auto precedes = [backward](TimeAndItem left, TimeAndItem right) {
        return backward ? right < left : left < right;
    };
    std::vector<TimeAndItem> found;
    for (const std::string& list :
         what == TimesOf::Items
             ? std::vector{list_key(ListKind::FieldOrder, kCreatedAtField)}
             : std::vector{list_key(ListKind::Activity), list_key(ListKind::DormantActivity)}) {
        const auto earlier = std::ssize(found);
        lists_.walk(list, {from.time, from.item}, backward, [&](Entry entry) {
            const TimeAndItem next{entry.major, entry.minor};
            if (next != from && precedes(next, end)) {
                found.push_back(next);
            }
            return precedes(next, end) && found.size() - earlier < count;
        });
        std::inplace_merge(found.begin(), found.begin() + earlier, found.end(), precedes);
    }
    found.erase(std::unique(found.begin(), found.end()), found.end());
    found.resize(std::min(found.size(), count));
    return found;
}

std::vector<TagId> IndexReader::tags_in(ListKind kind) {
    std::vector<TagId> tags;
    for (const Entry entry : lists_.entries(list_key(kind))) {
        tags.push_back(static_cast<TagId>(entry.major));
    }
    return tags;
}

const TagPairs& IndexReader::known_merge_targets() {
    if (!merge_targets_) {
        merge_targets_.emplace();
        for (const Entry merge : lists_.entries(list_key(ListKind::Merged))) {
            merge_targets_->emplace_back(merge.major, merge.minor);
        }
    }
    return *merge_targets_;
}

// A user's trigger can read an item in the middle of the write that creates its tag.
TagHead IndexReader::tag(TagId id) {
    std::optional<TagHead> tag = find_tag(id);
    return tag ? std::move(*tag) : tables_.tag(id);
}

std::optional<TagHead> IndexReader::find_tag(TagId id) {
    std::optional<TagHead> found;
    for_each_tag({&id, 1}, [&](TagHead&& tag) { found = std::move(tag); });
    return found;
}

void IndexReader::for_each_tag(std::span<const TagId> rising_ids, const VisitTag& visit) {
    const TagPairs& targets = known_merge_targets();
    lists_.for_each_text(ListKind::TagRecord, rising_ids, [&](TagId id, std::string_view record) {
        if (record.empty()) {
            return;
        }
        TagHead tag = tag_in_record(id, record);
        tag.tenant = cache_.tenant.id;
        if (const auto merge = std::ranges::lower_bound(targets, std::pair(id, 0));
            merge != targets.end() && merge->first == id) {
            tag.merged_into = merge->second;
        }
        visit(std::move(tag));
    });
}

bool IndexReader::is_visible(TagId id) {
    if (!concealed_) {
        concealed_.emplace(lists_.items(list_key(ListKind::Concealed)));
    }
    return !concealed_->contains(id);
}

void IndexReader::for_each_name(Match match, std::string_view identity, const VisitName& visit) {
    lists_.for_each_list(match == Match::Identity ? list_key(ListKind::Name, identity)
                                                  : list_key(ListKind::Name).append(identity),
                         [&visit](std::string_view list, std::span<const Entry> tags) {
                             for (const Entry tag : tags) {
                                 visit(name_in_list(list, static_cast<TagId>(tag.major)));
                             }
                         });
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
