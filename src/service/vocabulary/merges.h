// A merge is a pointer from one tag to another, which every read and write follows. Until upkeep re-points
// the taggings, taking the pointer away undoes it.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// These return the merge's id.
int64_t merge_roots(Writer& writer, Tag from, const Tag& into, Actor actor);
int64_t merge_tags(std::string_view tenant, std::string_view from, std::string_view into, Actor actor);

void undo_merge(std::string_view tenant, int64_t id, Actor actor);

bool can_be_undone(const Merge& merge, const Settings& settings);

void emit_about_merge(Writer& writer, std::string_view kind, const Merge& merge, Actor actor);

}  // namespace tagging
