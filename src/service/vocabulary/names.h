// Who holds a name: a tag's own names, its synonyms, and the spellings pinned to it.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// The row through which a name resolves: the one pinned to its spelling, or else its identity's.
std::optional<Name> name_serving(Writer& writer, const TypedName& name);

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

void add_synonym(std::string_view tenant, std::string_view synonym, std::string_view tag, bool merge,
                 Actor actor);
void remove_synonym(std::string_view tenant, std::string_view synonym, Actor actor);

}  // namespace tagging
