// Making old merges final: their taggings and names pass to the target, and the merged tag goes.
#pragma once

#include <string>
#include <vector>

namespace tagging {

std::vector<std::string> tenants_with_old_merges();

// Does one bounded step on a tenant's oldest merge, and returns false if none is due. No step changes an
// answer.
bool repoint_batch(std::string_view tenant);

}  // namespace tagging
