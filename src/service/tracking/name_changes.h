// Keeps tracked items in step when a name in their rows comes to lead to another tag.
#pragma once

#include "service/write/writer.h"

namespace tagging {

// The hold for a change that always takes a name from a tag. `otherwise` serves if no column holds tags.
Hold hold_to_redirect(std::string_view tenant, Hold otherwise);

// Must end every write that adds or drops a name, or parts two tags. If a tag has lost a name, it holds the
// tenant alone and reads the rows of that tag's items. It throws what writing such a row would.
void follow_name_changes(Writer& writer);

}  // namespace tagging
