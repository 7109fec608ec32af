// A curator's changes to the blocklist. service/policy enforces it.
#pragma once

#include "service/write/writer.h"

namespace tagging {

// Skips blank and null names. Throws for a bad one.
std::vector<BlockedName> blocklist_entries(const pg::Texts& names, bool prefixes);

// Returns the tags that it has hidden.
std::vector<Tag> block_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor);
void unblock_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor);

}  // namespace tagging
