// A curator's changes to the blocklist and the allowlists, which service/policy/policy.h enforces.
#pragma once

#include <map>

#include "service/write/tag_writes.h"
#include "storage/tables/moderation.h"

namespace tagging {

// Skips blank and null names. Throws for a bad one.
std::vector<BlockedName> blocklist_entries(const pg::Texts& names, bool prefixes);

// Returns the tags that it has hidden.
std::vector<Tag> block_names(std::string_view tenant, std::vector<BlockedName> entries, Actor actor);
void unblock_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor);

void set_allowlist(std::string_view tenant, std::string_view item_type, const std::vector<GivenTag>& tags,
                   Actor actor);
void drop_allowlist(std::string_view tenant, std::string_view item_type, Actor actor);

// Slugs by item type, both in byte order.
std::map<std::string, std::vector<std::string>> allowlists(Reader& reader);

}  // namespace tagging
