// A tag that a rule leads to may be hidden, so errors name only the tags that the caller has typed.
#include "service/vocabulary/implications.h"

#include "service/read/taggings.h"
#include "service/vocabulary/curation.h"
#include "storage/index/entries.h"

namespace tagging {
namespace {

StoredImplications implications_of(Writer& writer) {
    return {writer.tables().implications, writer.vocabulary()};
}

bool store_implication(Writer& writer, TagId tag, TagId implied) {
    if (writer.tables().implications.find(tag, implied)) {
        return false;
    }
    index_implication(writer.changes(), writer.tables().implications.add(tag, implied));
    writer.store().advance();
    return true;
}

void erase_implication(Writer& writer, const Implication& row) {
    writer.tables().implications.erase(row);
    index_implication(writer.changes(), row);
    writer.store().advance();
}

// For a root that has gained ancestors or descendants.
void check_limits_through(Writer& writer, TagId root) {
    StoredImplications graph = implications_of(writer);
    graph.check_limits(root);
    for (const TagId descendant : graph.descendants(root)) {
        graph.check_limits(descendant);
    }
}

void emit_about_implication(Writer& writer, std::string_view kind, TagId tag, TagId implied_id, Actor actor) {
    const Tag implied = writer.load_tag(implied_id);
    JsonObject detail;
    detail.add("implied_tag_id", implied.id).add("implied_tag", implied.slug);
    detail.add("implied_name", implied.name).add("implied_state", state_name(implied));
    emit_about_tag(writer, kind, writer.load_tag(tag), actor, detail);
}

// A new tag is not listed, so it is seen only while some item has it.
TagId root_for_rule(Writer& writer, const TypedName& name, Actor actor) {
    Tag draft;
    draft.created_by = actor;
    const auto [root, created] = writer.find_or_create_tag(name, draft);
    const TagId id = root.id;
    if (created) {
        writer.store().advance();
        emit_about_tag(writer, "tag_created", writer.load_tag(id), actor);
    }
    return id;
}

}  // namespace

bool add_implication(std::string_view tenant, std::string_view tag, std::string_view implies, Actor actor) {
    const std::array<TypedName, 2> names = {TypedName(tag), TypedName(implies)};
    bool added = false;
    write_tenant(tenant, Right::Curate, Hold::Curate, IfMissing::Create, [&](Writer& writer) {
        // Writers create tags in the order of their identities.
        const size_t first = names[0].identity <= names[1].identity ? 0 : 1;
        std::array<TagId, 2> roots = {};
        for (const size_t next : {first, 1 - first}) {
            roots[next] = root_for_rule(writer, names[next], actor);
        }
        const auto [root, implied] = roots;
        if (root == implied || std::ranges::binary_search(implications_of(writer).ancestors(implied), root)) {
            throw refusal_by(
                "cycle", {std::string(names[0].spelling), std::string(names[1].spelling)},
                concat("tag ", in_quotes(names[0].spelling), " cannot imply ", in_quotes(names[1].spelling)),
                root == implied ? "That would be a cycle: both names lead to one tag."
                                : concat("That would be a cycle: ", in_quotes(names[1].spelling), " implies ",
                                         in_quotes(names[0].spelling), "."));
        }
        if (writer.policy().groups().contains(writer.vocabulary().tag(implied))) {
            throw refusal_by(
                "implied_member", {std::string(names[1].spelling)},
                concat("tag ", in_quotes(names[1].spelling), " is in a group, so it cannot be implied"),
                "An item could then have two tags of that group.");
        }
        added = store_implication(writer, root, implied);
        if (added) {
            check_limits_through(writer, root);
            emit_about_implication(writer, "implication_added", root, implied, actor);
        }
    });
    return added;
}

bool remove_implication(std::string_view tenant, std::string_view tag, std::string_view implies,
                        Actor actor) {
    bool removed = false;
    curate_tag(tenant, tag, Hold::Curate, [&](Writer& writer, const Tag& root) {
        const TagId implied = existing_tag(writer, implies).id;
        for (const TagId member : writer.vocabulary().members_of(root.id)) {
            for (const Implication& row : writer.tables().implications.of(member, Link::Implied)) {
                if (writer.vocabulary().merges().root_for(row.implied) == implied) {
                    erase_implication(writer, row);
                    removed = true;
                }
            }
        }
        if (removed) {
            emit_about_implication(writer, "implication_removed", root.id, implied, actor);
        }
    });
    return removed;
}

void merge_with_implications(Writer& writer, TagId from, TagId into, const std::function<void()>& merge) {
    if (writer.tables().implications.is_empty()) {
        return merge();
    }
    StoredImplications before = implications_of(writer);
    const std::vector<TagId> of_from = before.ancestors(from);
    const std::vector<TagId> of_into = before.ancestors(into);
    if (std::ranges::binary_search(of_from, into) || std::ranges::binary_search(of_into, from)) {
        throw refusal_by("cycle", {}, "cannot merge two tags of which one implies the other",
                         "That would be a cycle.",
                         "Remove the implication first, with tagging.remove_implication.");
    }
    if (!std::ranges::includes(of_into, of_from)) {
        throw refusal_by("implication_gained", {},
                         "cannot merge a tag that has an implication which the target lacks",
                         "The target's items would gain that implication.",
                         "Add it to the target, or remove it. The view tagging.implications lists them.");
    }
    const bool is_implied = !before.neighbours(from, Link::Implying).empty();
    merge();
    if (is_implied) {
        check_limits_through(writer, into);
    }
}

void retire_implications(Writer& writer, TagId tag, std::optional<TagId> heir) {
    for (const Link link : {Link::Implied, Link::Implying}) {
        for (const Implication& row : writer.tables().implications.of(tag, link)) {
            pg::check_for_interrupts();
            erase_implication(writer, row);
            if (heir) {
                store_implication(writer, row.tag == tag ? *heir : row.tag,
                                  row.implied == tag ? *heir : row.implied);
            }
        }
    }
}

}  // namespace tagging
