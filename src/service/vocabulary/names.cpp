#include "service/vocabulary/names.h"

#include "core/names/name.h"
#include "service/tracking/name_changes.h"
#include "service/vocabulary/curation.h"
#include "service/vocabulary/groups.h"
#include "service/vocabulary/merges.h"

namespace tagging {
namespace {

enum class Capture : uint8_t { Identity, Spelling };

Name row_for(const TypedName& name, Capture capture, TagId tag) {
    std::string pin = capture == Capture::Spelling ? spelling_key_of(name.spelling) : "";
    return {{}, 0, name.identity, std::move(pin), tag, std::string(name.spelling)};
}

// A pin on another spelling is never in the way, since a name's own row comes before it.
std::optional<Name> row_in_the_way(Writer& writer, const TypedName& name) {
    TagTable& tags = writer.tables().tags;
    const std::optional<Name> pinned = tags.find_name(name.identity, spelling_key_of(name.spelling));
    return pinned ? pinned : tags.find_name(name.identity, "");
}

// Drops the rows that would keep a name from leading to a tag, or throws if they are not the tag's to drop.
void make_way(Writer& writer, const TagHead& tag, const TypedName& name, Capture capture) {
    while (const std::optional<Name> holder = row_in_the_way(writer, name)) {
        const bool stays = capture == Capture::Spelling && holder->pin.empty();
        if (stays && !is_spelled_as(writer, *holder, name)) {
            return;
        }
        Vocabulary& vocabulary = writer.vocabulary();
        if (holder->tag != tag.id && (vocabulary.root_of(holder->tag).id != vocabulary.root_of(tag.id).id ||
                                      names_a_root(writer, *holder))) {
            fail_on_taken_name(writer, name.spelling, *holder);
        }
        if (stays) {
            return;
        }
        writer.drop_name(*holder);
    }
}

// Tries again if a writer creates a tag of that name meanwhile.
void claim(Writer& writer, const TagHead& tag, const TypedName& name, Capture capture) {
    do {
        make_way(writer, tag, name, capture);
    } while (!writer.add_name(row_for(name, capture, tag.id)));
}

}  // namespace

bool is_spelled_as(Writer& writer, const Name& row, const TypedName& name) {
    return is_same_spelling(name.spelling, row.spelling) ||
           (row.pin.empty() && !row.is_synonym &&
            is_same_spelling(name.spelling, writer.vocabulary().tag(row.tag).slug));
}

bool names_a_root(Writer& writer, const Name& name) {
    return !name.is_synonym && !writer.vocabulary().tag(name.tag).merged_into;
}

void fail_on_taken_name(Writer& writer, std::string_view wanted, const Name& holder) {
    const bool own = names_a_root(writer, holder);
    throw Error(sqlstate::kTaken, concat("name ", in_quotes(wanted), " is taken"),
                concat(own ? "It names tag " : "It is a synonym of tag ",
                       in_quotes(writer.vocabulary().root_of(holder.tag).slug), "."),
                own ? "If the two tags mean the same, merge them with tagging.merge_tags."
                    : "Free it with tagging.remove_synonym, or merge the tags with tagging.merge_tags.");
}

void claim_own_names(Writer& writer, const TagHead& tag, OldNames old_names, bool old_are_private) {
    const TypedName name(tag.name);
    const TypedName slug(tag.slug);
    for (Name& old : writer.tables().tags.names_of(tag.id)) {
        if (!old.is_synonym) {
            writer.drop_name(old);
            old.is_synonym = true;
            old.is_private = old_are_private;
            if (old_names == OldNames::Keep || old.identity != name.identity) {
                writer.add_name(std::move(old));
            }
        }
    }
    make_way(writer, tag, slug, Capture::Identity);
    if (name.identity == slug.identity) {
        claim(writer, tag, name, Capture::Identity);
    } else {
        claim(writer, tag, slug, Capture::Identity);
        claim(writer, tag, name, Capture::Spelling);
    }
}

bool add_synonym_row(Writer& writer, const TypedName& name, bool pinned, const Tag& root, Actor actor) {
    Name row = row_for(name, pinned ? Capture::Spelling : Capture::Identity, root.id);
    row.is_synonym = true;
    const bool added = writer.add_name(std::move(row));
    if (added) {
        emit_about_tag(writer, "synonym_added", root, actor, JsonObject().add("synonym", name.spelling));
    }
    return added;
}

void drop_synonym_row(Writer& writer, const Name& row, const Tag& root, Actor actor) {
    writer.drop_name(row);
    emit_about_tag(writer, "synonym_removed", root, actor, JsonObject().add("synonym", row.spelling));
}

bool add_synonym(Writer& writer, const TypedName& name, const Tag& root, bool merge, Actor actor) {
    for (;;) {
        std::optional<Name> holder = name_serving(writer, name);
        if (holder && writer.vocabulary().root_of(holder->tag).id == root.id) {
            // A curator who gives a private name again means it to be offered.
            if (holder->is_private) {
                writer.drop_name(*holder);
                holder->is_private = false;
                writer.add_name(std::move(*holder));
            }
            return false;
        }
        if (holder && is_spelled_as(writer, *holder, name)) {
            if (!merge || !names_a_root(writer, *holder)) {
                fail_on_taken_name(writer, name.spelling, *holder);
            }
            merge_roots(writer, writer.load_tag(holder->tag), root, actor);
            return true;
        }
        if (add_synonym_row(writer, name, holder.has_value(), root, actor)) {
            return true;
        }
    }
}

void add_synonym(std::string_view tenant, std::string_view synonym, std::string_view tag, bool merge,
                 Actor actor) {
    const TypedName name(synonym);
    curate_tag(tenant, tag, merge ? hold_to_merge_into(tenant, tag) : Hold::Curate,
               [&](Writer& writer, const Tag& root) { add_synonym(writer, name, root, merge, actor); });
}

void remove_synonym(std::string_view tenant, std::string_view synonym, Actor actor) {
    const TypedName name(synonym);
    curate_tag(tenant, synonym, hold_to_redirect(tenant, Hold::Curate), [&](Writer& writer, const Tag& root) {
        const Name row = name_serving(writer, name).value();
        if (names_a_root(writer, row)) {
            throw Error(sqlstate::kMissing, concat("synonym ", in_quotes(name.spelling), " does not exist"),
                        concat("That is the name of tag ", in_quotes(root.slug), "."));
        }
        drop_synonym_row(writer, row, root, actor);
    });
}

}  // namespace tagging
