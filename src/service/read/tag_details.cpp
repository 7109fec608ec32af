#include "service/read/tag_details.h"

namespace tagging {
namespace {

// A root's earliest tagging that is seen.
std::optional<Tagging> first_use_of(Visibility& visibility, const TagHead& root) {
    Reader& reader = visibility.reader();
    std::optional<Tagging> first;
    const auto consider = [&](ItemNumber item) {
        for (const Tagging& tagging : reader.items.item(item).taggings()) {
            if (reader.vocabulary.merges().root_for(tagging.tag) == root.id &&
                visibility.sees(root, tagging) && (!first || tagging.added_at < first->added_at)) {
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

struct SeenUse {
    int64_t items;
    Microseconds created_at;
    std::optional<std::string> created_by;
};

// An unlisted tag may have been created on an unseen item, so its first seen use counts as its creation.
std::optional<SeenUse> seen_use_of(Visibility& visibility, const Tag& root) {
    const std::optional<int64_t> items = visibility.items_of(root.id);
    if (!items) {
        return std::nullopt;
    }
    const auto first = root.listed ? std::nullopt : first_use_of(visibility, root);
    return first ? SeenUse{*items, first->added_at, first->actor}
                 : SeenUse{*items, root.created_at, root.created_by};
}

void visit_if_seen(Tag root, std::optional<SeenUse> use, const VisitTag& visit) {
    if (use) {
        root.created_at = use->created_at;
        root.created_by = std::move(use->created_by);
        visit(root, use->items);
    }
}

}  // namespace

// Uses are worked out in the order of the ids, in which neighbours share their blocks.
void list_tags(Visibility& visibility, const VisitTag& visit) {
    TagTable& tags = visibility.reader().tags;
    std::vector<std::optional<SeenUse>> uses;
    tags.for_each([&](const Tag& tag) {
        uses.resize(tag.id + 1);
        if (!tag.merged_into && tag.state != TagState::Deleted) {
            uses.back() = seen_use_of(visibility, tag);
        }
    });
    tags.for_each_root(std::nullopt,
                       [&](const Tag& root) { visit_if_seen(root, std::move(uses.at(root.id)), visit); });
}

void get_tag(Visibility& visibility, const TypedName& name, const VisitTag& visit) {
    if (const TagHead* root = visibility.reader().vocabulary.find(name)) {
        const Tag tag = visibility.reader().tags.get(root->id);
        visit_if_seen(tag, seen_use_of(visibility, tag), visit);
    }
}

}  // namespace tagging
