// Which of the tags that an import creates are hidden or pending.
#pragma once

#include "service/import/import_source.h"
#include "service/write/writer.h"

namespace tagging {

// By identity; a tag that is not here is visible. `names` is by spelling, and null for a bad one.
TextMap<TagState> states_of_new_tags(Writer& writer, const ImportSource& source, const ImportTenant& tenant,
                                     const std::vector<const TypedName*>& names);

}  // namespace tagging
