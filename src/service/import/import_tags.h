// The first half of an import: finding or creating the tag of each spelling.
#pragma once

#include "service/import/import_source.h"
#include "service/write/writer.h"

namespace tagging {

// A root, or why every row with this spelling is bad. It is a copy, so that the common ones lie together in
// memory.
struct alignas(64) ImportedTag {
    std::unique_ptr<Error> error;
    TagHead root;
};

// By spelling.
std::vector<ImportedTag> import_tags(Writer& writer, const ImportSource& source, const ImportTenant& tenant,
                                     ImportReport& report);

// The tag as the row gave it.
std::string_view tag_in(std::string_view spelling);

}  // namespace tagging
