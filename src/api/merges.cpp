// The entry points of sql/api/41_merges.sql and sql/service/41_merges.sql.
#include "service/vocabulary/merges.h"

#include "api/arguments.h"
#include "service/upkeep/upkeep.h"
#include "service/vocabulary/merge_candidates.h"
#include "service/vocabulary/repointing.h"

namespace tagging {

TAGGING_FUNCTION(merge_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto from = arguments.required<std::string_view>("from_tag");
    const auto into = arguments.required<std::string_view>("into_tag");
    PG_RETURN_INT64(merge_tags(tenant, from, into, arguments.actor()));
}

TAGGING_FUNCTION(undo_merge) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto id = arguments.required<int64_t>("merge_id");
    undo_merge(tenant, id, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(merge_candidates) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto min_overlap = arguments.required<double>("min_overlap");
    if (!(min_overlap > 0 && min_overlap <= 1)) {
        throw Error(sqlstate::kBadArgument, "min_overlap must be above 0 and at most 1", {},
                    "0.8 stands for 80 percent.");
    }
    const auto min_shared = arguments.required<int32_t>("min_shared");
    if (min_shared < 1) {
        throw Error(sqlstate::kBadArgument, "min_shared must be at least 1");
    }
    pg::Rows rows(fcinfo);
    read_tenant(tenant, Right::Curate, [&](Reader& reader) {
        for (const MergeCandidate& pair : merge_candidates(reader, min_overlap, min_shared)) {
            pg::check_for_interrupts();
            rows.add(pair.from->slug, pair.into->slug, pair.reasons, pair.overlap(), pair.shared_items,
                     pair.from_items, pair.into_items);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(tenants_with_old_merges) {
    return pg::to_datum(tenants_with_old_merges()).value;
}

TAGGING_FUNCTION(repoint_batch) {
    PG_RETURN_BOOL(repoint_batch(ServiceArguments(fcinfo).tenant()));
}

}  // namespace tagging
