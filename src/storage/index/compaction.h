// Folding: moving a tenant's log into its blocks, so that readers have little to lay over them.
#pragma once

#include "storage/index/log.h"

namespace tagging {

// A fold inserts the next generation and deletes this one. An update would do, but an old snapshot
// would then make every reader walk a chain of dead versions.
struct FoldState : pg::Stored {
    static constexpr pg::TableName kTable{"folds", {"folds_pkey"}};

    TenantId tenant = 0;
    int32_t fold_after = 0;  // this many unfolded entries
    int64_t generation = 0;
    int64_t epoch = 0;  // random; a new one tells caches that blocks changed without the log
    LogPosition folded_through = 0;
    LogPosition pruned_through = 0;
    ItemNumber highest_item = 0;  // no block names a higher one
    std::string packed_gaps;

    [[nodiscard]] LogCursor folded() const;

    auto fields() {
        return std::tie(tenant, fold_after, generation, epoch, folded_through, pruned_through, highest_item,
                        packed_gaps);
    }
};

// A null snapshot is the active one.
std::optional<FoldState> fold_state_of(pg::Store& store, TenantId tenant, Snapshot snapshot = nullptr);

// Gives a tenant that has no index one with these entries. No other writer of the tenant may be running.
void start_index(pg::Store& store, TenantId tenant, Backlog& entries);

// Removes a tenant's index, on the same condition.
void drop_index(pg::Store& store, TenantId tenant);

// Makes changes part of the index, and arranges for a fold if one is due.
void record_changes(pg::Store& store, TenantId tenant, Backlog& changes);

// Folds what the snapshot shows, unless another fold is running or has come since. Never waits.
void fold(pg::Store& store, TenantId tenant, Snapshot snapshot = nullptr);

// Folds, and keeps none of the folded entries, which tell of what was removed. No other writer may be
// running.
void empty_log(pg::Store& store, TenantId tenant);

// False if others have committed changes to the tenant's index that the active snapshot does not show.
bool sees_whole_index(pg::Store& store, TenantId tenant);

void fold_before_commit();
void forget_pending_folds();

}  // namespace tagging
