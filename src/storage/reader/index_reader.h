// What a tenant's posting index can answer, as one snapshot shows it. Only this knows which list holds what.
#pragma once

#include <list>

#include "storage/reader/completion_reader.h"
#include "storage/reader/field_reader.h"
#include "storage/tables/vocabulary.h"

namespace tagging {

// Of a tagging.
struct TimeAndItem {
    Microseconds time = 0;
    int64_t item = 0;

    auto operator<=>(const TimeAndItem&) const = default;
};

inline constexpr TimeAndItem kBeforeAllTaggings{kFirstEntry.major, kFirstEntry.minor};
inline constexpr TimeAndItem kAfterAllTaggings{kLastEntry.major, kLastEntry.minor};

enum class TimesOf : uint8_t { Items, Taggings };

// The sets and references that it hands out live no longer than it does. Tags stand for themselves here:
// merges and hiding are the caller's to apply.
class IndexReader final : public VocabularySource {
  public:
    IndexReader(pg::Store& store, TenantCache& cache)
        : cache_(cache), lists_(store, cache), tables_(store, cache.tenant.id) {}

    [[nodiscard]] ItemNumber highest_item() const { return cache_.highest_item; }
    ItemSummary item(ItemNumber number);
    std::vector<ItemSummary> items(std::span<const ItemNumber> rising_numbers);
    std::vector<TagId> tags_on(ItemNumber item);  // sorted
    void for_each_tag_on(ItemNumber item, auto visit) {
        std::ranges::for_each(lists_.tags_on(item),
                              [&](Entry entry) { visit(static_cast<TagId>(entry.minor)); });
    }
    FieldReader& fields() { return fields_; }

    ItemSet all_items() { return lists_.items(list_key(ListKind::All)); }
    ItemSet restricted_items() { return lists_.items(list_key(ListKind::Restricted)); }
    ItemSet items_in_scope(std::string_view scope) { return lists_.items(list_key(ListKind::Scope, scope)); }
    ItemSet items_with(TagId tag) { return lists_.items(list_key(ListKind::Tag, tag)); }
    ItemSet items_with_any(std::span<const TagId> tags);
    ItemSet items_with_any(LruMap<Family>::Slot& family);
    ItemSet untagged_items() { return lists_.items(list_key(ListKind::Untagged)); }
    // All but those that have one active tagging for each of their tags, and no other.
    ItemSet irregular_items() { return lists_.items(list_key(ListKind::Irregular)); }
    ItemSet items_with_suggestions() { return lists_.items(list_key(ListKind::Suggested)); }
    ItemSet items_with_suggested_or_rejected(std::span<const TagId> tags);

    // Those on which only models gave a tag, or kAnyTag, all with less confidence than that.
    ItemSet items_below_confidence(TagId tag, double confidence);

    // And perhaps those of another actor.
    ItemSet items_tagged_by(std::string_view actor) { return lists_.items(actor_list(stable_hash(actor))); }

    // `names` is asked only for a key that the cache lacks.
    using Scopes = LruMap<ScopeSet>::Slot;
    Scopes& scopes(const std::string& key, const std::function<std::vector<std::string_view>()>& names);
    ItemSet items_in(Scopes& scopes);

    // For each tag, how many unrestricted items in these scopes carry it. Later tags have none.
    std::span<const int32_t> usage_in(Scopes& scopes);

    // For each tag, how many of a set's items carry it.
    FacetCounts count_tags_on(const ItemSet& set);
    void count_tags_on(ChunkIndex chunk, ChunkView items, FacetCounter& counter);

    // True if the cache spares that most of its blocks.
    [[nodiscard]] bool has_tags_of_most_items() const {
        constexpr size_t kHalfTheUsualBytesPerItem = 5;
        return cache_.decoded.forward.bytes() >= highest_item() * kHalfTheUsualBytesPerItem;
    }

    // Visits the tags of each item of a chunk that has any.
    void for_each_items_tags(ChunkIndex chunk,
                             const std::function<void(ItemNumber, std::vector<TagId>&)>& visit);

    // Visits the distinct times and items of taggings before `end`, latest first, until `visit` returns
    // false. They are those of some tags or, with no value, of all.
    void walk_back(const std::optional<std::vector<TagId>>& tags, TimeAndItem end,
                   const std::function<bool(TimeAndItem)>& visit);
    std::vector<TimeAndItem> taggings_before(TagId tag, Microseconds time);

    // The first `count` distinct times and items after `from`, on the way to `end`. Taggings are in any
    // standing.
    std::vector<TimeAndItem> times_between(TimesOf what, TimeAndItem from, TimeAndItem end, bool backward,
                                           size_t count);

    // For each tag, how many unrestricted items were given it. Later tags have none.
    std::span<const int32_t> own_usage() { return lists_.usage(list_key(ListKind::Usage)); }

    // The ids are given as a set of items' numbers would be.
    ItemSet listed_tags() { return lists_.items(list_key(ListKind::Listed)); }
    std::vector<TagId> all_listed_tags() { return tags_in(ListKind::Listed); }
    std::vector<TagId> concealed_tags() { return tags_in(ListKind::Concealed); }

    std::vector<Entry> implications_in(int32_t list) {
        return lists_.entries(list_key(ListKind::Implication, list));
    }

    CompletionReader completions() { return CompletionReader(lists_); }

    std::optional<TagHead> find_tag(TagId id);  // unless it is deleted
    TagHead tag(TagId id) override;
    void for_each_tag(std::span<const TagId> rising_ids, const VisitTag& visit) override;
    bool is_visible(TagId id) override;
    void for_each_name(Match match, std::string_view identity, const VisitName& visit) override;
    std::vector<Name> names_with(std::string_view identity) override { return tables_.names_with(identity); }
    TagPairs merge_targets() override { return known_merge_targets(); }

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
    template <typename Value>
    class CachedUnion;

    bool is_in_union(ItemNumber item, const ScopeSet& set);
    bool is_in_union(ItemNumber item, const TagUnion& set);
    ItemSet union_of_lists(const ScopeSet& set);
    ItemSet union_of_lists(const TagUnion& set) { return union_of_lists(ListKind::Tag, set.tags); }
    ItemSet union_of_lists(ListKind kind, std::span<const TagId> tags);
    std::vector<TagId> tags_in(ListKind kind);
    const TagPairs& known_merge_targets();

    TenantCache& cache_;
    ListReader lists_;
    FieldReader fields_{lists_, cache_};
    VocabularyTables tables_;
    uint64_t started_at_ = next_use_time();
    std::list<Scopes> few_scopes_;
    std::vector<ItemNumber> counted_items_;
    std::optional<Membership> concealed_;
    std::optional<TagPairs> merge_targets_;
};

}  // namespace tagging
