// A tenant's log of changes to its posting index.
//
// Positions are dense, and are taken before commit. So a reader that sees a position but not an earlier
// one remembers the gap, and looks there again until a compaction has found that the writer rolled back.
#pragma once

#include "core/index/changes.h"
#include "storage/tables/tables.h"

namespace tagging {

using LogPosition = int64_t;

struct LogEntry : pg::Stored {
    static inline const pg::TableName kTable{
        "log", "tenant_id checksum position block follows reserved", {"log_pkey"}};

    TenantId tenant = 0;
    int32_t checksum = 0;
    LogPosition position = 0;
    std::string bytes;
    bool follows = false;
    int32_t reserved = 0;

    auto fields() { return std::tie(tenant, checksum, position, bytes, follows, reserved); }
};

struct LogGap {
    LogPosition first = 0;
    LogPosition last = 0;

    bool operator==(const LogGap&) const = default;
};

// The entries that someone has read: all through a position, but for the gaps.
struct LogCursor {
    LogPosition through = 0;
    std::vector<LogGap> gaps;

    // Every entry before this has been read.
    [[nodiscard]] LogPosition first_unread() const { return gaps.empty() ? through + 1 : gaps.front().first; }

    // Closes the gaps that a compaction has passed. Every entry that the compaction saw must have been read.
    void close_gaps_behind(const LogCursor& compacted);

    bool operator==(const LogCursor&) const = default;
};

// Visits the entries that the snapshot shows and the cursor has not read, and moves the cursor past them.
// A null snapshot is the active one.
void read_log(pg::Store& store, TenantId tenant, LogCursor& cursor, Snapshot snapshot,
              const std::function<void(LogEntry&)>& visit);

// Leaves only the gaps in which an entry has been or may yet be committed.
void close_dead_gaps(pg::Store& store, TenantId tenant, LogCursor& cursor);

// Returns the last position taken.
LogPosition append_to_log(pg::Store& store, TenantId tenant, const Backlog& changes);

}  // namespace tagging
