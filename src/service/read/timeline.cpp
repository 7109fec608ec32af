#include "service/read/timeline.h"

namespace tagging {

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
    const ItemSet items = visibility.reachable({visibility.items_with(root.id)});
    reader.index.ascend(items, 0, consider);
    if (!first) {
        return first;
    }
    Membership seen(items);
    for (const TagId member : reader.vocabulary.members_of(root.id)) {
        for (const auto [time, item] : reader.index.taggings_before(member, first->added_at)) {
            if (time < first->added_at && seen.contains(static_cast<ItemNumber>(item))) {
                consider(static_cast<ItemNumber>(item));
            }
        }
    }
    return first;
}

}  // namespace tagging
