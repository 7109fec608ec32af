#include "service/read/tag_details.h"

namespace tagging {
namespace {

// The earliest tagging that is seen of some sorted tags, which only these items have.
std::optional<Tagging> first_use_of(Visibility& visibility, const std::vector<TagId>& tags,
                                    ItemSet carriers) {
    Reader& reader = visibility.reader();
    std::optional<Tagging> first;
    const auto consider = [&](ItemNumber item) {
        for (const Tagging& tagging : reader.items.item(item).taggings()) {
            if (std::ranges::binary_search(tags, tagging.tag) &&
                visibility.sees(reader.vocabulary.root_of(tagging.tag), tagging) &&
                (!first || tagging.added_at < first->added_at)) {
                first = tagging;
            }
        }
        return false;
    };
    // It is mostly on the oldest item, which leaves little of the timeline to read.
    const ItemSet items = visibility.reachable({std::move(carriers)});
    reader.index.ascend(items, 0, consider);
    if (!first) {
        return first;
    }
    Membership seen(items);
    for (const TagId tag : tags) {
        for (const auto [time, item] : reader.index.taggings_before(tag, first->added_at)) {
            if (time < first->added_at && seen.contains(static_cast<ItemNumber>(item))) {
                consider(static_cast<ItemNumber>(item));
            }
        }
    }
    return first;
}

// For a root that no item carries, the first tagging that implies it.
std::optional<Tagging> first_use_of(Visibility& visibility, TagId root) {
    Reader& reader = visibility.reader();
    std::vector<TagId> members = reader.vocabulary.members_of(root);
    std::ranges::sort(members);
    std::optional<Tagging> own = first_use_of(visibility, members, visibility.items_with_own(root));
    return own ? own
               : first_use_of(visibility, reader.implied.tags_leading_to(root), visibility.items_with(root));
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
    const auto first = root.listed ? std::nullopt : first_use_of(visibility, root.id);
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
    visibility.expect_all_counts();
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
