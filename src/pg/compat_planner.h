// The part of compat.h that needs the planner's headers.
#pragma once

#include "pg/server.h"

extern "C" {
#include <access/stratnum.h>
#include <commands/explain.h>
#include <optimizer/pathnode.h>
#if PG_VERSION_NUM >= 180000
#include <commands/explain_format.h>
#endif
}

namespace tagging::pg {

inline Path* foreign_scan_path(PlannerInfo* root, RelOptInfo* table, double rows, Cost startup, Cost total,
                               List* order, Relids outer, List* own_data) {
#if PG_VERSION_NUM >= 180000
    return &create_foreignscan_path(root, table, nullptr, rows, 0, startup, total, order, outer, nullptr, NIL,
                                    own_data)
                ->path;
#elif PG_VERSION_NUM >= 170000
    return &create_foreignscan_path(root, table, nullptr, rows, startup, total, order, outer, nullptr, NIL,
                                    own_data)
                ->path;
#else
    return &create_foreignscan_path(root, table, nullptr, rows, startup, total, order, outer, nullptr,
                                    own_data)
                ->path;
#endif
}

inline bool is_descending(const PathKey& key) {
#if PG_VERSION_NUM >= 180000
    return key.pk_cmptype == COMPARE_GT;
#else
    return key.pk_strategy == BTGreaterStrategyNumber;
#endif
}

}  // namespace tagging::pg
