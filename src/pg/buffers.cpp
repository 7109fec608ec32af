#include "pg/buffers.h"

#include <array>

#include "core/base/bytes.h"
#include "core/base/prefetch.h"
#include "pg/compat_executor.h"

extern "C" {
#include <pgstat.h>
#include <storage/buf_internals.h>
#include <storage/smgr.h>
}

namespace tagging::pg {
namespace {

// Consecutive pages have consecutive places, and so share a cache line here.
Buffer& last_buffer_of(Relation relation, BlockNumber page) {
    constexpr int kPlaceBits = 18;
    static std::array<Buffer, size_t{1} << kPlaceBits> buffers;
    return buffers[(mixed(RelationGetRelid(relation), kPlaceBits) + page) % buffers.size()];
}

// ReadRecentBuffer does not raise a buffer's usage count, and takes a spinlock. So it is only for a buffer
// whose count cannot rise, and that nobody is using.
bool suits_recent_read(Buffer buffer) {
    const uint32 state = pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state);
    return BUF_STATE_GET_USAGECOUNT(state) == BM_MAX_USAGE_COUNT && BUF_STATE_GET_REFCOUNT(state) == 0;
}

const ItemIdData* pointer_to_row(const char* page, unsigned offset) {
    return &reinterpret_cast<const PageHeaderData*>(page)->pd_linp[(offset - 1) % MaxHeapTuplesPerPage];
}

}  // namespace

Buffer pin_page(Relation relation, BlockNumber page) {
    Buffer& last = last_buffer_of(relation, page);
    if (last > InvalidBuffer && suits_recent_read(last) && read_recent_buffer(relation, page, last)) {
        pgstat_count_buffer_read(relation);
        pgstat_count_buffer_hit(relation);
        return last;
    }
    return last = ReadBuffer(relation, page);
}

// Asking the file system is slow. The size that it gave last is forgotten when the relation is truncated,
// which cannot happen while we have it open.
bool has_page(Relation relation, BlockNumber page) {
    const BlockNumber known = RelationGetSmgr(relation)->smgr_cached_nblocks[MAIN_FORKNUM];
    return (known != InvalidBlockNumber && page < known) || page < RelationGetNumberOfBlocks(relation);
}

const char* prefetch_page(Relation relation, BlockNumber page) {
    const Buffer last = last_buffer_of(relation, page);
    if (last <= InvalidBuffer) {
        return nullptr;
    }
    const auto* start = static_cast<const char*>(BufferGetBlock(last));
    __builtin_prefetch(GetBufferDescriptor(last - 1), 1);
    prefetch(start);
    return start;
}

// Each pass reads what the one before has asked for.
void prefetch_rows(Relation table, std::span<const ItemPointerData> rows) {
    for (const ItemPointerData& row : rows) {
        prefetch(&last_buffer_of(table, ItemPointerGetBlockNumberNoCheck(&row)));
    }
    for (const ItemPointerData& row : rows) {
        if (const char* page = prefetch_page(table, ItemPointerGetBlockNumberNoCheck(&row))) {
            prefetch(pointer_to_row(page, row.ip_posid));
        }
    }
    for (const ItemPointerData& row : rows) {
        if (const char* page = prefetch_page(table, ItemPointerGetBlockNumberNoCheck(&row))) {
            // With no pin these may be anything, but they lead nowhere outside the buffer.
            ItemIdData pointer = *pointer_to_row(page, row.ip_posid);
            pointer = ItemIdIsRedirected(&pointer) ? *pointer_to_row(page, pointer.lp_off) : pointer;
            prefetch(page + pointer.lp_off % BLCKSZ, pointer.lp_len % BLCKSZ);
        }
    }
}

}  // namespace tagging::pg
