#include "service/views/indexed_items.h"

namespace tagging {

IndexedItems::IndexedItems(ItemView view, Reader& reader, const pg::RowBatch& rows)
    : view_(view),
      reader_(reader),
      needs_summary_(rows.needs_any(kItemSummaryColumns)),
      needs_times_(rows.needs_any(pg::bits_for(view_column::kTime))),
      needs_each_tagging_(view == ItemView::Taggings || needs_times_),
      irregular_(needs_each_tagging_ ? reader.index.irregular_items() : nullptr),
      untagged_(view != ItemView::Items ? reader.index.untagged_items() : nullptr) {}

std::optional<IndexedItems> IndexedItems::if_useful(ItemView view, Reader& reader, const WantedRoots& roots,
                                                    const pg::RowBatch& rows, size_t items) {
    constexpr size_t kFewestItems = 8;
    constexpr size_t kMostTagsTested = 8;
    constexpr size_t kTimesWorthOneRow = 16;
    constexpr pg::ColumnRoles kIndexed =
        kItemSummaryColumns | pg::bits_for(view_column::kTenant, view_column::kTag, view_column::kName,
                                           view_column::kState, view_column::kTime);
    if (items < kFewestItems || rows.needs_any(~kIndexed)) {
        return std::nullopt;
    }
    std::vector<TagId> tags =
        roots && roots->size() <= kMostTagsTested ? members_of_roots(reader, *roots) : std::vector<TagId>();
    tags.resize(tags.size() <= kMostTagsTested ? tags.size() : 0);
    // Times are listed by tag, so they take a pass over all of a tag's.
    if (rows.needs_any(pg::bits_for(view_column::kTime)) &&
        (tags.empty() || std::cmp_greater(reader.index.count(reader.index.items_with_any(tags)),
                                          items * kTimesWorthOneRow))) {
        return std::nullopt;
    }
    IndexedItems indexed(view, reader, rows);
    for (const TagId tag : tags) {
        std::vector<TimeAndItem> times;
        if (indexed.needs_times_) {
            times = reader.index.taggings_before(tag, kAfterAllTaggings.time);
            std::ranges::sort(times, {}, &TimeAndItem::item);
        }
        indexed.wanted_.push_back({tag, Membership(reader.index.items_with(tag)), std::move(times)});
    }
    return indexed;
}

std::vector<ItemNumber> IndexedItems::take_on(const std::vector<ItemNumber>& numbers) {
    std::vector<ItemNumber> rest;
    for (const ItemNumber number : numbers) {
        (irregular_.contains(number) ? rest : numbers_).push_back(number);
    }
    return rest;
}

void IndexedItems::read_next(Item& item, std::vector<Tagging>& taggings) {
    constexpr size_t kSummariesAtOnce = 256;
    const size_t place = next_++;
    const ItemNumber number = numbers_[place];
    if (needs_summary_ && place % kSummariesAtOnce == 0) {
        summaries_ = reader_.index.items(
            std::span(numbers_).subspan(place, std::min(kSummariesAtOnce, numbers_.size() - place)));
    }
    taggings.clear();
    if (view_ != ItemView::Items && !find_taggings(number, taggings)) {
        item = reader_.items.item(number);
        unpack_taggings(item.packed_taggings, taggings);
    } else if (needs_summary_) {
        static_cast<ItemSummary&>(item) = std::move(summaries_[place % kSummariesAtOnce]);
    }
    item.number = number;
}

// Returns false if the row has to tell after all.
bool IndexedItems::find_taggings(ItemNumber number, std::vector<Tagging>& taggings) {
    if (wanted_.empty() && !untagged_.contains(number)) {
        reader_.index.for_each_tag_on(
            number, [&](TagId tag) { taggings.push_back({.tag = tag, .actor = {}, .confidence = {}}); });
    }
    for (WantedTag& tag : wanted_) {
        if (!tag.items.contains(number)) {
            continue;
        }
        taggings.emplace_back().tag = tag.id;
        if (needs_times_) {
            const auto found = std::ranges::lower_bound(tag.times, number, {}, &TimeAndItem::item);
            if (found == tag.times.end() || found->item != number) {
                return false;
            }
            taggings.back().added_at = found->time;
        }
    }
    // Which taggings are left of two tags that were merged depends on who gave them.
    return !needs_each_tagging_ ||
           std::ranges::count_if(taggings, [&merges = reader_.vocabulary.merges()](const Tagging& tagging) {
               return merges.involves(tagging.tag);
           }) <= 1;
}

}  // namespace tagging
