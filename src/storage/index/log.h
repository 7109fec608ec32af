// A tenant's log of changes to its posting index.
//
// Positions are taken before commit. So a reader that sees a position but not an earlier one remembers the
// gap, and looks there again until a compaction has found that nothing will come.
//
// A transaction that writes many entries reserves whole ranges of positions. Each entry says how far its
// range goes, so that readers can pass over them all while the transaction is open.
#pragma once

#include <functional>

#include "core/base/number_ranges.h"
#include "storage/tables/tables.h"

namespace tagging {

using LogPosition = int64_t;

// Valid only while it is being visited.
struct LogEntry : pg::Stored {
    static inline const pg::TableName kTable{
        "log", "tenant_id checksum position block follows reserved", {"log_pkey"}};

    TenantId tenant = 0;
    int32_t checksum = 0;
    LogPosition position = 0;
    std::string_view bytes;
    bool follows = false;  // whoever sees this entry sees the one before, unless that is lost
    int32_t reserved = 0;  // this many of the next positions are its writer's

    auto fields() { return std::tie(tenant, checksum, position, bytes, follows, reserved); }
};

// The entries that someone has read: all through a position, but for the gaps.
struct LogCursor {
    LogPosition through = 0;
    std::vector<NumberRange> gaps;
    pg::ProbeHint hint = {};

    // Every entry before this has been read.
    [[nodiscard]] LogPosition first_unread() const { return gaps.empty() ? through + 1 : gaps.front().first; }
};

// Visits the entries that the snapshot shows and the cursor has not read, and moves the cursor past them.
// A null snapshot is the active one.
void read_log(pg::Store& store, TenantId tenant, LogCursor& cursor, Snapshot snapshot,
              const std::function<void(const LogEntry&)>& visit);

// Leaves only the gaps in which an entry has been or may yet be committed.
void close_dead_gaps(pg::Store& store, TenantId tenant, LogCursor& cursor);

// Appends to one tenant's log for one transaction.
class LogWriter {
  public:
    explicit LogWriter(TenantId tenant) : tenant_(tenant) {}

    LogPosition append(pg::Store& store, std::string_view block);

    // For when the entries that mark the reserved positions may be gone.
    void give_up_reserved_positions() { next_ = end_; }

    // What it has written, in entries of the usual size.
    [[nodiscard]] int64_t weight() const { return weight_; }
    [[nodiscard]] LogPosition last() const { return last_; }

  private:
    TenantId tenant_;
    int64_t count_ = 0;
    int64_t weight_ = 0;
    LogPosition last_ = 0;
    LogPosition next_ = 0;  // reserved from here
    LogPosition end_ = 0;
};

}  // namespace tagging
