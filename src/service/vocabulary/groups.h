// Exclusive groups as curators meet them: defining one, and changes that bring a tag into one.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// Returns the number of items that `resolve` changed.
int64_t define_group(std::string_view tenant, std::string_view typed, bool rejects, bool resolve,
                     Actor actor);
// Returns false if there was none.
bool drop_group(std::string_view tenant, std::string_view typed, Actor actor);

// The hold for a change that gives a tag other names or items. `changed` tells that tag as it will be.
// Writers must wait only if it is then in a group, since theirs could be an item's second member.
using ChangedTag = std::function<std::optional<TagHead>(TenantTables&, Vocabulary&)>;
Hold hold_to_change(std::string_view name, const ChangedTag& changed);
Hold hold_to_merge_into(std::string_view tenant, std::string_view target);

// Must follow such a change. Throws 23514 if the tag's root is now some item's second member of a group.
void check_groups_of(Writer& writer, TagId tag);

// For verify.
void report_broken_groups(Reader& reader, const std::function<void(const std::string&)>& report);

}  // namespace tagging
