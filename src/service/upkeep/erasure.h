// Taking a person or a whole tenant out of every table.
#pragma once

#include <cstdint>
#include <string_view>

namespace tagging {

// The actor's taggings lose their actor, or are deleted. Returns the number of items that had any.
int64_t forget_actor(std::string_view tenant, std::string_view actor, bool delete_taggings);

// Returns false if there is no such tenant.
bool delete_tenant(std::string_view tenant);

// Erases the name or the copy that a move has left here, with no event. Returns false if there is none.
bool erase_moved_tenant(std::string_view tenant);

}  // namespace tagging
