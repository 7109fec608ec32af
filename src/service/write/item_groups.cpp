// How an edit keeps an item to one tag of each group. Two tags of one group are rivals.
//
// The rule covers hidden and pending tags too, so that showing a tag never breaks it. A rival that the giver
// does not see gives way unreported, even in a group that rejects: it must neither block nor be named.
#include <algorithm>

#include "service/write/item_edit.h"

namespace tagging {
namespace {

// Of the groups that hold both tags, one that rejects if there is any; or null.
const Group* group_of_rivals(Writer& writer, const TagHead& root, const TagHead& other) {
    const Group* found = nullptr;
    for (const Group& group : writer.policy().groups().all) {
        if (root.id != other.id && (found == nullptr || group.rejects) && group.contains(other) &&
            group.contains(root)) {
            found = &group;
        }
    }
    return found;
}

}  // namespace

void ItemEdit::check_sole_given(const TagHead& root) const {
    for (const TagHead* other : given_members_) {
        if (const Group* group = group_of_rivals(writer_, root, *other)) {
            throw refusal_by(
                "two_in_group", {other->name, root.name},
                concat("tags ", in_quotes(other->slug), " and ", in_quotes(root.slug),
                       " cannot both be on item ", in_quotes(item_.key)),
                concat("An item has at most one tag of group ", in_quotes(group->spelling), "."));
        }
    }
}

void ItemEdit::note_given(const TagHead& root) {
    if (writer_.policy().groups().contains(root)) {
        check_sole_given(root);
        given_members_.push_back(&root);
    }
}

// False for a model whose rival a person gave. Throws if a rival may not be displaced for another reason.
bool ItemEdit::has_room_in_groups(const TagHead& root, const Tagging& tagging) const {
    bool has_room = true;
    for (size_t i = 0; i < taggings_.size(); ++i) {
        const Tagging& rival = taggings_[i];
        const Group* group = rival.active() ? group_of_rivals(writer_, root, *roots()[i]) : nullptr;
        if (group == nullptr) {
            continue;
        }
        if (group->rejects && shows_to(tagging.actor, *roots()[i], rival)) {
            throw refusal_by("group_taken", {root.name},
                             concat("item ", in_quotes(item_.key), " already has a tag of group ",
                                    in_quotes(group->spelling)),
                             concat("It has ", in_quotes(roots()[i]->slug), ", so it cannot get ",
                                    in_quotes(root.slug), "."),
                             "Remove that tag first, or replace it with tagging.set_tags.");
        }
        if (tagging.by_model() && !rival.by_model()) {
            has_room = false;
        } else {
            tracked_.require_free(rival.source);
        }
    }
    return has_room;
}

bool ItemEdit::shows_rival_of(const TagHead& root, const Tagging& tagging) const {
    for (size_t i = 0; i < taggings_.size(); ++i) {
        if (taggings_[i].active() && shows_to(tagging.actor, *roots()[i], taggings_[i]) &&
            group_of_rivals(writer_, root, *roots()[i]) != nullptr) {
            return true;
        }
    }
    return false;
}

void ItemEdit::displace_rivals_of(const TagHead& root, const Tagging& winner) {
    revise([&](Tagging& rival, const TagHead& its_root) {
        if (!rival.active() || group_of_rivals(writer_, root, its_root) == nullptr) {
            return true;
        }
        const bool seen = shows_to(winner.actor, its_root, rival);
        if (seen && std::ranges::count(displaced_, &its_root) == 0) {
            displaced_.push_back(&its_root);
        }
        // A person's choice corrects a model, as a removal does.
        rival.standing = Standing::Rejected;
        return seen && rival.by_model() && !winner.by_model();
    });
}

}  // namespace tagging
