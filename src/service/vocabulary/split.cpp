// A split first changes the names, and then moves the taggings whose spellings now lead to the other tag.
#include "service/vocabulary/split.h"

#include <algorithm>
#include <map>

#include "core/base/sorting.h"
#include "service/read/taggings.h"
#include "service/vocabulary/curation.h"
#include "service/vocabulary/groups.h"
#include "service/vocabulary/names.h"
#include "service/write/sweeps.h"

namespace tagging {
namespace {

// Takes from a root the taggings that were typed with one identity, but not as its name.
class Split {
  public:
    Split(Writer& writer, const TagHead& source, std::string_view identity, Actor actor)
        : writer_(writer), source_(source), actor_(actor) {
        const std::vector<TagId> members = writer.vocabulary().members_of(source_.id);
        for (const ItemNumber item :
             find_items(writer, [&](Reader& reader) { return items_with_taggings_of(reader, members); })) {
            pg::check_for_interrupts();
            for (const Tagging& tagging : writer.tables().items.item(item).taggings()) {
                if (is_candidate(tagging)) {
                    items_by_spelling_[std::string(spelling_of(source_, tagging))].push_back(item);
                }
            }
        }
        std::erase_if(items_by_spelling_,
                      [&](const auto& use) { return TypedName(use.first).identity != identity; });
    }

    // Gives the name a new tag.
    int64_t part_name(const TypedName& name, const std::optional<std::string>& slug) {
        const bool is_free = writer_.vocabulary().find(name.slug) == nullptr;
        const std::string chosen = slug ? *slug : is_free ? name.slug : spare_slug(writer_, name.slug);
        return move_to_new(create_with_slug(writer_, name, chosen, draft()));
    }

    // For a name that has given up its identity. The most used of the other spellings gets a new tag.
    int64_t part_others() {
        std::erase_if(items_by_spelling_, [&](const auto& use) {
            const std::optional<Name> row = name_serving(writer_, TypedName(use.first));
            return row && is_same_spelling(row->spelling, use.first);
        });
        // One with the name's slug is the last choice, since it may as well mean the name.
        const auto heir = std::ranges::max_element(items_by_spelling_, {}, [&](const auto& use) {
            return std::pair(writer_.vocabulary().find(use.first) == nullptr, use.second.size());
        });
        Tag tag = draft();
        if (heir == items_by_spelling_.end() || writer_.create_tag(TypedName(heir->first), tag) == nullptr) {
            return 0;
        }
        writer_.store().advance();
        return move_to_new(tag);
    }

    int64_t move_to(const TagHead& target) {
        std::erase_if(items_by_spelling_, [&](const auto& use) {
            return writer_.vocabulary().find_id(TypedName(use.first).identity, use.first) != target.id;
        });
        std::vector<ItemNumber> items;
        for (const auto& [spelling, its_items] : items_by_spelling_) {
            items.insert(items.end(), its_items.begin(), its_items.end());
        }
        sort_unique(items);
        const int64_t moved = sweep_items(writer_, items, actor_, [&](ItemEdit& edit) {
            edit.move_taggings([&](Tagging& tagging) {
                if (is_candidate(tagging) && items_by_spelling_.contains(spelling_of(source_, tagging))) {
                    tagging.spelling = spelling_to_store(target, spelling_of(source_, tagging));
                    tagging.tag = target.id;
                }
            });
        });
        if (moved > 0) {
            writer_.redirections().note_parted(source_.id, target.id);
        }
        check_groups_of(writer_, target.id);
        return moved;
    }

  private:
    bool is_candidate(const Tagging& tagging) {
        return tagging.spelling && writer_.vocabulary().merges().root_for(tagging.tag) == source_.id;
    }

    // A split shows no tagging that was hidden.
    [[nodiscard]] Tag draft() const {
        Tag tag;
        tag.state = source_.state;
        tag.created_by = actor_;
        return tag;
    }

    int64_t move_to_new(const Tag& target) {
        emit_about_tag(writer_, "tag_created", target, actor_);
        return move_to(target);
    }

    Writer& writer_;
    TagHead source_;  // as it was before
    Actor actor_;
    std::map<std::string, std::vector<ItemNumber>, std::less<>> items_by_spelling_;
};

// The taggings that remember no spelling stay with the name that they were shown under.
int64_t split_own_name(Writer& writer, Tag& root, const TypedName& name,
                       const std::optional<std::string>& slug, Actor actor) {
    // It is not the name's identity only for a name such as `A-` that 0.1.0 stored.
    const std::string identity = identity_of(root.slug);
    if (slug && identity_of(*slug) == identity) {
        fail_on_slug_of_same_identity(writer, *slug, root);
    }
    Split split(writer, root, identity, actor);
    change_slug(writer, root,
                slug                        ? *slug
                : identity != name.identity ? name.slug
                                            : spare_slug(writer, name.slug),
                actor);
    return split.part_others();
}

// The name has its tag already, but its earlier taggings may still be on the tag that has the identity.
int64_t complete_split(Writer& writer, Tag& root, const TypedName& name,
                       const std::optional<std::string>& slug, Actor actor) {
    change_slug(writer, root, slug.value_or(root.slug), actor);
    const TagHead* source = writer.vocabulary().find(name.identity, "");
    return source != nullptr && source->id != root.id
               ? Split(writer, *source, name.identity, actor).move_to(root)
               : 0;
}

void free_spelling(Writer& writer, const Tag& root, const Name& row, const TypedName& name, Actor actor) {
    if (row.is_synonym) {
        drop_synonym_row(writer, row, root, actor);
        return;
    }
    const bool merged = row.tag != root.id;
    throw Error(
        sqlstate::kTaken,
        concat("cannot split ", in_quotes(name.spelling), " from tag ", in_quotes(root.name)),
        merged ? "It names a tag that was merged into that one." : "It is the slug of that tag.",
        merged ? "Undo the merge with tagging.undo_merge."
               : concat("Split ", in_quotes(root.name), " instead, which parts the same two spellings."));
}

}  // namespace

int64_t split_tag(std::string_view tenant, std::string_view spelling,
                  std::optional<std::string_view> new_slug, Actor actor) {
    const TypedName name(spelling);
    const std::optional<std::string> slug = slug_if_given(new_slug);
    int64_t changed = 0;
    curate_tag(tenant, spelling, Hold::Sweep, [&](Writer& writer, Tag& root) {
        const Name row = name_serving(writer, name).value();
        if (is_same_spelling(root.name, name.spelling)) {
            changed = (row.pin.empty() ? split_own_name : complete_split)(writer, root, name, slug, actor);
            return;
        }
        if (is_spelled_as(writer, row, name)) {
            free_spelling(writer, root, row, name, actor);
        }
        changed = Split(writer, root, name.identity, actor).part_name(name, slug);
    });
    return changed;
}

}  // namespace tagging
