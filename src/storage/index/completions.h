// The lists through which autocomplete finds a name.
#pragma once

#include "storage/index/entries.h"

namespace tagging {

void index_completions(Changes& changes, const Name& name, Sign sign);

bool is_of_synonym(std::string_view completion_list);

}  // namespace tagging
