// Bulk loading from a table or view.
#pragma once

#include "pg/server.h"

namespace tagging {

enum class ImportKind : uint8_t { Taggings, Vocabulary };

struct ImportOptions {
    bool events = true;
    bool skip_errors = false;
};

struct ImportResult {
    int64_t imported = 0;
    int64_t skipped = 0;
    std::string report;  // JSON
};

ImportResult import_relation(Oid relation, ImportOptions options);

}  // namespace tagging
