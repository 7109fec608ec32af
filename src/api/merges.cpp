// The entry points of sql/install/41_merges.sql.
#include "model/merges.h"

#include "api/arguments.h"

namespace tagging {

TAGGING_FUNCTION(merge_tags) {
    ModelArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto from = arguments.required<std::string_view>("from_tag");
    const auto into = arguments.required<std::string_view>("into_tag");
    PG_RETURN_INT64(merge_tags(tenant, from, into, arguments.actor()));
}

TAGGING_FUNCTION(undo_merge) {
    ModelArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto id = arguments.required<int64_t>("merge_id");
    undo_merge(tenant, id, arguments.actor());
    PG_RETURN_VOID();
}

}  // namespace tagging
