// Who holds a name: a tag's own names, its synonyms, and the spellings pinned to it.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

inline std::optional<Name> name_serving(Writer& writer, const TypedName& name) {
    return writer.vocabulary().name_serving(name.identity, name.spelling);
}

// True if a name is the one that a row was made for, or its tag's slug, and does not merely lead there.
bool is_spelled_as(Writer& writer, const Name& row, const TypedName& name);

// The name of a merged tag counts as a synonym of its root.
bool names_a_root(Writer& writer, const Name& name);

// Throws 42710, with a hint.
[[noreturn]] void fail_on_taken_name(Writer& writer, std::string_view wanted, const Name& holder);

// What happens to the names that a tag had.
enum class OldNames : uint8_t {
    Keep,          // as synonyms
    FreeIdentity,  // the same, except that the identity of its name is left for another tag to take
};

// Makes a tag's slug and name lead to it, as its own. They may be taken from among the other names of the
// members of its root, but not from the root's own names, nor from another root's.
void claim_own_names(Writer& writer, const TagHead& tag, OldNames old_names, bool old_are_private = false);

// Returns false if the name led to the root already.
bool add_synonym(Writer& writer, const TypedName& name, const Tag& root, bool merge, Actor actor);
// Adds one row, for the name's identity or else for its spelling alone. Returns false if there is one.
bool add_synonym_row(Writer& writer, const TypedName& name, bool pinned, const Tag& root, Actor actor);
void drop_synonym_row(Writer& writer, const Name& row, const Tag& root, Actor actor);

void add_synonym(std::string_view tenant, std::string_view synonym, std::string_view tag, bool merge,
                 Actor actor);
void remove_synonym(std::string_view tenant, std::string_view synonym, Actor actor);

}  // namespace tagging
