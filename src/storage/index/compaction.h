// Compaction: moving a tenant's log into its blocks, so that readers have few changes to apply to them.
#pragma once

#include "storage/index/change_sorter.h"
#include "storage/index/log.h"

namespace tagging {

// An index in an earlier format is never read or compacted. It takes writes until it is rebuilt.
inline constexpr int16_t kIndexFormat = 2;

// How far a tenant's log is compacted. The table and its columns say "fold" for "compact".
//
// A compaction inserts the next generation and deletes this one. An update would do, but an old snapshot
// would then make every reader walk a chain of dead versions.
struct IndexState : pg::Stored {
    static inline const pg::TableName kTable{
        "folds",
        "tenant_id fold_after generation epoch folded_through pruned_through highest_item gaps format kinds",
        {"folds_pkey"}};

    TenantId tenant = 0;
    int32_t compact_after = 0;  // this many uncompacted entries
    int64_t generation = 0;
    int64_t epoch = 0;  // random; a new one tells caches that blocks changed without the log
    LogPosition compacted_through = 0;
    LogPosition pruned_through = 0;
    ItemNumber highest_item = 0;  // no block names a higher one
    std::string packed_gaps;
    int16_t format = kIndexFormat;
    ListKinds kinds = 0;  // no block has a list of another kind, so that readers need not look

    [[nodiscard]] LogCursor compacted() const;

    auto fields() {
        return std::tie(tenant, compact_after, generation, epoch, compacted_through, pruned_through,
                        highest_item, packed_gaps, format, kinds);
    }
};

// A null snapshot is the active one.
std::optional<IndexState> index_state_of(pg::Store& store, TenantId tenant, Snapshot snapshot = nullptr);

// Throws 55000, with a hint, for an index in another format.
void check_format(const IndexState& state, std::string_view tenant);

bool is_compaction_due(pg::Store& store, const IndexState& state);

// Gives a tenant that has no index one with these entries. No other writer of the tenant may be running.
void start_index(pg::Store& store, TenantId tenant, ChangeSorter& entries);

// Removes a tenant's index, on the same condition.
void drop_index(pg::Store& store, TenantId tenant);

// Makes changes part of the index, and arranges for a compaction if one is due.
void record_changes(pg::Store& store, TenantId tenant, ChangeSorter& changes);

// Compacts what the snapshot shows. Never waits: returns false if another compaction is running or has come
// since.
bool compact(pg::Store& store, TenantId tenant, Snapshot snapshot = nullptr);

// Compacts, and deletes the compacted entries, which show what was removed. No other writer may be running.
void empty_log(pg::Store& store, TenantId tenant);

// False if others have committed changes to the tenant's index that the active snapshot does not show.
bool sees_whole_index(pg::Store& store, TenantId tenant);

// For the ends of transactions. Only then does a writer compact, so that an open one holds up no compaction.
void compact_before_commit();
void compact_before_prepare();
void give_up_reserved_positions();
void forget_log_writers();

}  // namespace tagging
