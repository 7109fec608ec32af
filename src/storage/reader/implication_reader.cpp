#include "storage/reader/implication_reader.h"

#include "storage/index/entries.h"

namespace tagging {
namespace {

std::string key_of_family(TagId root) {
    return list_key(ListKind::Tag, root);
}

// Leaves, sorted, the values that came an odd number of times.
template <typename Value>
void keep_flipped(std::vector<Value>& values) {
    std::ranges::sort(values);
    std::vector<Value> odd;
    for (Value& value : values) {
        !odd.empty() && odd.back() == value ? odd.pop_back() : odd.push_back(std::move(value));
    }
    values = std::move(odd);
}

}  // namespace

ImplicationReader::ImplicationReader(IndexReader& index, TenantCache& cache, Vocabulary& vocabulary)
    : ImplicationGraph(vocabulary),
      index_(index),
      cache_(cache.decoded.implied),
      any_(((cache.state.kinds | cache.recent.kinds()) & bit_for(ListKind::Implication)) != 0) {}

// Most tags that are hidden or shown again imply nothing.
Implied& ImplicationReader::checked_cache() {
    is_checked_ = true;
    if (std::ranges::any_of(std::exchange(cache_.concealed_flips, {}),
                            [&](TagId tag) { return !neighbours(tag, Link::Implied).empty(); })) {
        cache_ = {};
    }
    return cache_;
}

const Implied::Page& ImplicationReader::page_of(TagId tag, Link link) {
    const auto number = static_cast<size_t>(implication_list_of(tag, link));
    if (number >= cache_.pages.size() || !cache_.pages[number]) {
        auto page = std::make_unique<Implied::Page>();
        page->links = index_.implications_in(static_cast<int32_t>(number));
        page->links.shrink_to_fit();
        for (const Entry entry : page->links) {
            page->has_any.set(static_cast<size_t>(entry.major) % kTagsPerImplicationList);
        }
        cache_.page_bytes += sizeof *page + page->links.size() * sizeof(Entry);
        cache_.pages.resize(std::max(cache_.pages.size(), number + 1));
        cache_.pages[number] = std::move(page);
    }
    return *cache_.pages[number];
}

void ImplicationReader::add_linked(TagId tag, Link link, std::vector<TagId>& tags) {
    if (const Implied::Page& page = page_of(tag, link); page.has_any[tag % kTagsPerImplicationList]) {
        for (auto next = std::ranges::lower_bound(page.links, tag, {}, &Entry::major);
             next != page.links.end() && next->major == tag; ++next) {
            tags.push_back(static_cast<TagId>(next->minor));
        }
    }
}

bool ImplicationReader::has_descendants(TagId root) {
    const auto has_any = [&](TagId tag) -> bool {
        return page_of(tag, Link::Implying).has_any[tag % kTagsPerImplicationList];
    };
    const Merges& merges = vocabulary_.merges();
    return merges.involves(root) ? std::ranges::any_of(merges.members_of(root), has_any) : has_any(root);
}

std::vector<TagId> ImplicationReader::find_ancestors(TagId tag) {
    const TagId root = vocabulary_.merges().root_for(tag);
    std::vector<TagId> found = ancestors(root);
    if (!found.empty() && !index_.is_visible(root)) {
        cache_.with_concealed_descendant.insert(found.begin(), found.end());
    }
    return found;
}

LruMap<Family>::Slot& ImplicationReader::family_slot(TagId root) {
    const std::string key = key_of_family(root);
    if (auto* slot = cached().families.find(key)) {
        return *slot;
    }
    const Merges& merges = vocabulary_.merges();
    Family family{{merges.members_of(root)}};
    for (const TagId descendant : descendants(root)) {
        if (index_.is_visible(descendant)) {
            std::ranges::copy(merges.members_of(descendant), std::back_inserter(family.tags));
        } else {
            family.concealed.push_back(descendant);
        }
    }
    std::ranges::sort(family.tags);
    return cache_.families.put(key, std::move(family));
}

ItemSet ImplicationReader::items_of_family(TagId root) {
    catch_up();
    return index_.items_with_any(family_slot(root));
}

std::vector<TagId> ImplicationReader::tags_leading_to(TagId root) {
    const Family* family = is_implied(root) && index_.is_visible(root) ? &family_of(root) : nullptr;
    std::vector<TagId> tags = family != nullptr ? family->tags : vocabulary_.members_of(root);
    for (size_t i = 0; family != nullptr && i < family->concealed.size(); ++i) {
        std::ranges::copy(vocabulary_.members_of(family->concealed[i]), std::back_inserter(tags));
    }
    std::ranges::sort(tags);
    return tags;
}

// Expanding each item's tags costs more than counting them does. So many items are counted as they are, and
// each tag's count is then added to its ancestors'. That would count an overlapping item twice.
FacetCounts ImplicationReader::count_tags_on(const ItemSet& set) {
    constexpr int64_t kFewestCountedAsTheyAre = 12'000;
    constexpr int64_t kItemsExpandedPerChunkFound = 4 * kChunkItems;
    if (!any_) {
        return index_.count_tags_on(set);
    }
    catch_up();
    std::vector<TagId> buffer;
    FacetCounter expanding([&](std::span<const TagId> stream) {
        pg::check_for_interrupts();
        return cache_.ancestors.expand(stream, find_, buffer);
    });
    std::optional<FacetCounter> as_they_are;
    std::optional<ChunkIndex> lacking;
    Combiner combiner;
    const int64_t chunks = chunk_of(index_.highest_item()) + 1;
    for (ChunkIndex chunk = 0; set && chunk < chunks; ++chunk) {
        ChunkView items = set->view(chunk);
        if (items.size * chunks >= kFewestCountedAsTheyAre &&
            items.count() * chunks >= kFewestCountedAsTheyAre) {
            if (const std::optional<ChunkView> overlapping = cache_.overlapping.view(chunk)) {
                index_.count_tags_on(chunk, combiner.subtract(items, *overlapping),
                                     as_they_are ? *as_they_are : as_they_are.emplace());
                items = combiner.intersect(items, *overlapping);
            } else {
                cache_.items_expanded += items.count();
                lacking = chunk;
            }
        }
        index_.count_tags_on(chunk, items, expanding);
    }
    FacetCounts counts = std::move(expanding).finish();
    if (as_they_are) {
        add_with_ancestors(std::move(*as_they_are).finish(), counts);
    }
    if (lacking && cache_.items_expanded >= kItemsExpandedPerChunkFound) {
        find_overlaps_in(*lacking);
    }
    return counts;
}

void ImplicationReader::add_with_ancestors(const FacetCounts& carried, FacetCounts& sums) {
    sums.few.reset();
    sums.by_tag.resize(std::max(sums.by_tag.size(), carried.by_tag.size()));
    add_counts(carried.by_tag, sums.by_tag);
    pg::check_for_interrupts();
    cache_.ancestors.add_to_ancestors(carried.by_tag, find_, sums.by_tag);
}

bool ImplicationReader::tags_overlap(std::span<const TagId> tags) {
    reached_.assign(tags.begin(), tags.end());
    for (const TagId tag : tags) {
        std::ranges::copy(ancestors_of(tag), std::back_inserter(reached_));
    }
    if (reached_.size() == tags.size()) {
        return false;
    }
    std::ranges::sort(reached_);
    return std::ranges::adjacent_find(reached_) != reached_.end();
}

void ImplicationReader::find_overlaps_in(ChunkIndex chunk) {
    std::vector<ItemNumber> items;
    index_.for_each_items_tags(chunk, [&](ItemNumber item, const std::vector<TagId>& tags) {
        if (tags_overlap(tags)) {
            items.push_back(item);
        }
    });
    cache_.overlapping.set_chunk(chunk, view_of(items, chunk));
    cache_.items_expanded = 0;
}

void ImplicationReader::catch_up() {
    if (cached().flips.empty()) {
        return;
    }
    for (auto& [item, flips] : std::exchange(cache_.flips, {})) {
        pg::check_for_interrupts();
        apply(item, flips);
    }
    cache_.noted_flips = 0;
}

// The index shows the item as it is now, and the flips give how it was.
void ImplicationReader::apply(ItemNumber item, ItemFlips& flips) {
    keep_flipped(flips.tags);
    keep_flipped(flips.scopes);
    std::vector<TagId> touched;  // implied roots that the item may have gained or lost
    for (const TagId tag : flips.tags) {
        std::ranges::copy(ancestors_of(tag), std::back_inserter(touched));
        if (const TagId root = vocabulary_.merges().root_for(tag); has_descendants(root)) {
            touched.push_back(root);
        }
    }
    const bool has_moved = !flips.scopes.empty() || flips.restricted;
    if (touched.empty() && !has_moved) {
        return;
    }
    const std::vector<TagId> now = index_.tags_on(item);
    for (const TagId root : touched) {
        cache_.families.change_if_present(key_of_family(root), [&](Family& family) {
            const std::optional<ChunkView> view = family.items.view(chunk_of(item));
            if (view && view->contains(item) != family.has_any_of(now)) {
                family.items.flip(item);
            }
        });
    }
    if (const std::optional<ChunkView> view = cache_.overlapping.view(chunk_of(item));
        view && view->contains(item) != tags_overlap(now)) {
        cache_.overlapping.flip(item);
    }
    if (cache_.counts.size() == 0) {
        return;
    }

    std::vector<TagId> before;
    std::ranges::set_symmetric_difference(now, flips.tags, std::back_inserter(before));
    const std::vector<TagId> lost = only_implied_by(before);
    const std::vector<TagId> gained = only_implied_by(now);
    if (lost == gained && (lost.empty() || !has_moved)) {
        return;
    }
    // An item that is in one scope's list less or more is deleted or new.
    const bool is_deleted = now.empty() && flips.scopes.size() == 1;
    const ItemSummary present = is_deleted ? ItemSummary() : index_.item(item);
    if (!present.restricted) {
        add_to_counts(gained, present.scope, 1);
    }
    if (present.restricted == flips.restricted) {
        const bool is_first_new = flips.scopes.size() > 1 && flips.scopes[0] == present.scope;
        add_to_counts(lost, flips.scopes.empty() ? present.scope : flips.scopes[is_first_new ? 1 : 0], -1);
    }
}

std::vector<TagId> ImplicationReader::only_implied_by(const std::vector<TagId>& tags) {
    std::vector<TagId> implied;
    for (const TagId tag : tags) {
        std::ranges::copy(ancestors_of(tag), std::back_inserter(implied));
    }
    sort_unique(implied);
    std::erase_if(implied, [&](TagId ancestor) { return std::ranges::binary_search(tags, ancestor); });
    return implied;
}

void ImplicationReader::add_to_counts(std::span<const TagId> ancestors, std::string_view scope,
                                      int32_t step) {
    if (ancestors.empty()) {
        return;
    }
    const auto add = [&](ImpliedCounts& counts) {
        if (counts.scopes.front() == kEveryScope || std::ranges::binary_search(counts.scopes, scope)) {
            std::ranges::for_each(ancestors, [&](TagId ancestor) { add_to(counts, ancestor, step); });
        }
    };
    if (cache_.counts_scopes_together) {
        return cache_.counts.change_all(add);
    }
    for (const std::string_view one : {scope, kEveryScope}) {
        cache_.counts.change_if_present(ImpliedCounts::key_for(std::array{std::string(one)}), add);
    }
}

void ImplicationReader::add_to(ImpliedCounts& counts, TagId ancestor, int32_t items) {
    cache_.place_by_tag.resize(std::max(cache_.place_by_tag.size(), static_cast<size_t>(ancestor) + 1));
    uint32_t& place = cache_.place_by_tag[ancestor];
    if (place == 0) {
        place = static_cast<uint32_t>(cache_.tag_by_place.size());
        cache_.tag_by_place.push_back(ancestor);
    }
    counts.by_place.add(place, items);
}

}  // namespace tagging
