#include "service/read/tag_details.h"

namespace tagging {
namespace {

// A root's earliest tagging that is seen.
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

// An unlisted tag may have been created on an unseen item, so its first seen use counts as its creation.
void visit_if_seen(Visibility& visibility, Tag root, const VisitTag& visit) {
    if (const std::optional<int64_t> items = visibility.items_of(root.id)) {
        if (const auto first = root.listed ? std::nullopt : first_use_of(visibility, root)) {
            root.created_by = first->actor;
            root.created_at = first->added_at;
        }
        visit(root, *items);
    }
}

}  // namespace

void list_tags(Visibility& visibility, const VisitTag& visit) {
    visibility.reader().tags.for_each_root(std::nullopt,
                                           [&](const Tag& root) { visit_if_seen(visibility, root, visit); });
}

void get_tag(Visibility& visibility, const TypedName& name, const VisitTag& visit) {
    if (const TagHead* root = visibility.reader().vocabulary.find(name)) {
        visit_if_seen(visibility, visibility.reader().tags.get(root->id), visit);
    }
}

}  // namespace tagging
