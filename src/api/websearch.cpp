// The entry point of sql/api/32_websearch.sql.
#include "service/read/websearch.h"
#include "api/arguments.h"

namespace tagging {

TAGGING_FUNCTION(websearch_query) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view typed = arguments.optional<std::string_view>().value_or("");
    return pg::varlena_datum(websearch_query(tenant, typed, arguments.vocabulary_viewpoint()));
}

}  // namespace tagging
