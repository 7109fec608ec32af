// The part of compat.h that needs the executor's headers, which most files should not pay for.
#pragma once

#include "pg/server.h"

extern "C" {
#include <access/genam.h>
#include <access/nbtree.h>
#include <catalog/pg_proc.h>
#include <executor/executor.h>
#include <utils/acl.h>
}

namespace tagging::pg {

inline IndexScanDesc begin_index_scan(Relation table, Relation index, Snapshot snapshot, int keys) {
#if PG_VERSION_NUM >= 180000
    return index_beginscan(table, index, snapshot, nullptr, keys, 0);
#else
    return index_beginscan(table, index, snapshot, keys, 0);
#endif
}

inline Buffer lock_root_to_read([[maybe_unused]] Relation table, Relation btree) {
#if PG_VERSION_NUM >= 160000
    return _bt_getroot(btree, table, BT_READ);
#else
    return _bt_getroot(btree, BT_READ);
#endif
}

inline bool read_recent_buffer(Relation relation, BlockNumber page, Buffer buffer) {
#if PG_VERSION_NUM >= 160000
    return ReadRecentBuffer(relation->rd_locator, MAIN_FORKNUM, page, buffer);
#else
    return ReadRecentBuffer(relation->rd_node, MAIN_FORKNUM, page, buffer);
#endif
}

inline void insert_index_entries(ResultRelInfo* table, TupleTableSlot* row, EState* executor) {
#if PG_VERSION_NUM >= 160000
    ExecInsertIndexTuples(table, row, executor, false, false, nullptr, NIL, false);
#else
    ExecInsertIndexTuples(table, row, executor, false, false, nullptr, NIL);
#endif
}

inline bool may_execute(Oid function) {
#if PG_VERSION_NUM >= 160000
    return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
    return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

inline void init_row_recheck(EPQState* recheck, EState* executor) {
#if PG_VERSION_NUM >= 160000
    EvalPlanQualInit(recheck, executor, nullptr, NIL, -1, NIL);
#else
    EvalPlanQualInit(recheck, executor, nullptr, NIL, -1);
#endif
}

// ALTER COLUMN ... SET EXPRESSION, which rewrites a generated column and fires no trigger.
inline bool sets_expression([[maybe_unused]] const AlterTableCmd& alteration) {
#if PG_VERSION_NUM >= 170000
    return alteration.subtype == AT_SetExpression;
#else
    return false;
#endif
}

}  // namespace tagging::pg
