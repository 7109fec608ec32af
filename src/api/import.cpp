// The entry points of sql/service/32_import.sql.
#include "service/import/import.h"

#include "pg/function.h"
#include "service/import/import_vocabulary.h"

namespace tagging {

TAGGING_FUNCTION(import) {
    pg::Arguments arguments(fcinfo);
    const auto relation = arguments.required<Oid>("relation");
    const ImportOptions options{arguments.optional<bool>().value_or(true),
                                arguments.optional<bool>().value_or(false)};
    const ImportResult result = import_relation(relation, options);
    return pg::record_of(fcinfo, result.imported, result.skipped, pg::jsonb_of(result.report));
}

TAGGING_FUNCTION(import_vocabulary) {
    const ImportResult result = import_vocabulary(pg::Arguments(fcinfo).required<Oid>("relation"));
    return pg::record_of(fcinfo, result.imported, result.skipped, pg::jsonb_of(result.report));
}

}  // namespace tagging
