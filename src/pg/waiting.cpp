#include "pg/waiting.h"

extern "C" {
#include <access/htup_details.h>
#include <access/multixact.h>
#include <access/table.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <storage/bufmgr.h>
#include <storage/lmgr.h>
#include <storage/proc.h>
#include <storage/procarray.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>
}

namespace tagging::pg {
namespace {

HeapTupleHeaderData header_of_row(Oid table, ItemPointerData row) {
    HeapTupleHeaderData header{};
    header.t_infomask = HEAP_XMAX_INVALID;
    Relation relation = table_open(table, NoLock);
    TupleTableSlot* slot = table_slot_create(relation, nullptr);
    if (table_tuple_fetch_row_version(relation, &row, SnapshotAny, slot) && TTS_IS_BUFFERTUPLE(slot)) {
        const auto* in_buffer = reinterpret_cast<BufferHeapTupleTableSlot*>(slot);
        LockBuffer(in_buffer->buffer, BUFFER_LOCK_SHARE);
        memcpy(&header, in_buffer->base.tuple->t_data, SizeofHeapTupleHeader);
        LockBuffer(in_buffer->buffer, BUFFER_LOCK_UNLOCK);
    }
    ExecDropSingleTupleTableSlot(slot);
    table_close(relation, NoLock);
    return header;
}

void wait_unless_own(TransactionId holder) {
    if (!TransactionIdIsCurrentTransactionId(holder) && TransactionIdIsInProgress(holder)) {
        XactLockTableWait(holder, nullptr, nullptr, XLTW_None);
    }
}

}  // namespace

void wait_for_holders_of_row(Oid table, ItemPointerData row) {
    call([&] {
        const HeapTupleHeaderData header = header_of_row(table, row);
        const TransactionId holder = HeapTupleHeaderGetRawXmax(&header);
        if ((header.t_infomask & HEAP_XMAX_INVALID) != 0 || !TransactionIdIsValid(holder)) {
            return;
        }
        if ((header.t_infomask & HEAP_XMAX_IS_MULTI) == 0) {
            return wait_unless_own(holder);
        }
        MultiXactMember* members = nullptr;
        const int count = GetMultiXactIdMembers(holder, &members, HEAP_LOCKED_UPGRADED(header.t_infomask),
                                                HEAP_XMAX_IS_LOCKED_ONLY(header.t_infomask));
        for (int i = 0; i < count; ++i) {
            wait_unless_own(members[i].xid);
        }
    });
}

void check_lock_timeout(TimestampTz waiting_since) {
    if (LockTimeout > 0 && TimestampDifferenceExceeds(waiting_since, GetCurrentTimestamp(), LockTimeout)) {
        call([] {
            ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
                    errmsg("canceling statement due to lock timeout"));
        });
    }
}

}  // namespace tagging::pg
