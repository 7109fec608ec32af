// What a connection keeps of a tenant between reads.
//
// A read checks its tenant's cache out and brings it up to the read's snapshot by replaying the log. It
// checks it in again only on success, so neither an error nor a nested read can leave one half changed.
#pragma once

#include "core/index/recent_changes.h"
#include "pg/saved_snapshot.h"
#include "storage/cache/decoded_lists.h"
#include "storage/index/block_reader.h"
#include "storage/index/compaction.h"

namespace tagging {

struct TenantCache {
    Tenant tenant;
    ItemNumber highest_item = 0;

    BlockHints hints;
    KeptBlocks blocks;
    RecentChanges recent;
    DecodedLists decoded;

    // Which state of which index all this reflects.
    pg::SavedSnapshot snapshot;
    IndexState state;
    LogCursor replayed;
    struct {
        LogPosition position = 0;
        TransactionId written_by = InvalidTransactionId;
    } last_entry;

    [[nodiscard]] size_t bytes() const {
        return sizeof *this + blocks.bytes() + recent.bytes() + decoded.bytes();
    }
};

// Null if there is no such tenant.
std::unique_ptr<TenantCache> check_out_cache(pg::Store& store, std::string_view tenant);
void check_in_cache(std::unique_ptr<TenantCache> cache);

// For when this transaction's changes are undone, or leave with PREPARE.
void forget_own_changes_in_caches();

// The setting tagging.cache_size.
extern int cache_kilobytes;

inline size_t cache_capacity() {
    return static_cast<size_t>(cache_kilobytes) * 1024;
}

}  // namespace tagging
