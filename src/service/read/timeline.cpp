#include "service/read/timeline.h"

namespace tagging {

void walk_back(IndexReader& index, const std::vector<std::string>& lists, Entry end,
               const std::function<bool(Entry)>& visit) {
    constexpr size_t kFirstBatch = 32;
    constexpr size_t kMaxBatch = 16384;
    for (size_t batch = kFirstBatch;; batch = std::min(batch * 4, kMaxBatch)) {
        std::vector<Entry> entries;
        for (const std::string& list : lists) {
            const std::vector<Entry> more = index.entries_before(list, end, batch);
            const auto middle = entries.insert(entries.end(), more.begin(), more.end());
            std::inplace_merge(entries.begin(), middle, entries.end(), std::greater());
            entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
            // Past this many, one list's entries may lie before some that another has yet to give.
            entries.resize(std::min(entries.size(), batch));
        }
        if (!std::ranges::all_of(entries, std::cref(visit)) || entries.size() < batch) {
            return;
        }
        end = entries.back();
    }
}

std::vector<std::string> timelines_of(Vocabulary& vocabulary, TagId root) {
    std::vector<std::string> lists;
    for (const TagId member : vocabulary.members_of(root)) {
        lists.push_back(list_key(ListKind::Timeline, member));
    }
    return lists;
}

std::optional<Tagging> first_use_of(Visibility& visibility, const TagHead& root) {
    Reader& reader = visibility.reader();
    std::optional<Tagging> first;
    const auto consider = [&](ItemNumber item) {
        for (const Tagging& tagging : reader.items.item(item).taggings()) {
            if (reader.vocabulary.root_of(tagging.tag).id == root.id && visibility.sees(root, tagging) &&
                (!first || tagging.added_at < first->added_at)) {
                first = tagging;
            }
        }
        return false;
    };
    // It is mostly on the oldest item, which leaves little of the timeline to read.
    const ItemSet items = visibility.reachable({visibility.items_with(root)});
    reader.index.ascend(items, 0, consider);
    if (!first) {
        return first;
    }
    Membership seen(items);
    for (const std::string& list : timelines_of(reader.vocabulary, root.id)) {
        for (const auto [time, item] : reader.index.entries(list, kFirstEntry, {first->added_at, 0})) {
            if (time < first->added_at && seen.contains(static_cast<ItemNumber>(item))) {
                consider(static_cast<ItemNumber>(item));
            }
        }
    }
    return first;
}

}  // namespace tagging
