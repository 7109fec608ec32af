#include "storage/index/log.h"

#include "storage/index/blocks.h"

extern "C" {
#include <utils/snapmgr.h>
}

namespace tagging {

void LogCursor::close_gaps_behind(const LogCursor& compacted) {
    std::vector<LogGap> open;
    const auto keep_overlap = [&](LogGap gap, LogGap other) {
        if (const LogGap overlap{std::max(gap.first, other.first), std::min(gap.last, other.last)};
            overlap.first <= overlap.last) {
            open.push_back(overlap);
        }
    };
    auto uncompacted = compacted.gaps.begin();
    for (const LogGap gap : gaps) {
        while (uncompacted != compacted.gaps.end() && uncompacted->last < gap.first) {
            ++uncompacted;
        }
        for (auto other = uncompacted; other != compacted.gaps.end() && other->first <= gap.last; ++other) {
            keep_overlap(gap, *other);
        }
        keep_overlap(gap, {compacted.through + 1, through});
    }
    gaps = std::move(open);
}

void read_log(pg::Store& store, TenantId tenant, LogCursor& cursor, Snapshot snapshot,
              const std::function<void(LogEntry&)>& visit) {
    std::vector<LogGap> still_open;
    // Returns the position after the last entry found.
    const auto read = [&](LogPosition next, pg::Where& where) {
        store.scan<LogEntry>(where.under(snapshot), [&](LogEntry& entry) {
            if (entry.position > next) {
                still_open.push_back({next, entry.position - 1});
            }
            next = entry.position + 1;
            check_block(entry.bytes, entry.checksum);
            visit(entry);
        });
        return next;
    };
    for (const LogGap gap : cursor.gaps) {
        if (const LogPosition next =
                read(gap.first, pg::Where().is(tenant).from(gap.first).through(gap.last));
            next <= gap.last) {
            still_open.push_back({next, gap.last});
        }
    }
    cursor.through = read(cursor.through + 1, pg::Where().is(tenant).after(cursor.through)) - 1;
    cursor.gaps = std::move(still_open);
}

void close_dead_gaps(pg::Store& store, TenantId tenant, LogCursor& cursor) {
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    std::vector<LogGap> alive;
    for (const LogGap gap : cursor.gaps) {
        store.scan<LogEntry>(pg::Where().is(tenant).from(gap.first).through(gap.last).under(&dirty),
                             [&](const LogEntry& entry) {
                                 if (alive.empty() || alive.back().last + 1 != entry.position) {
                                     alive.push_back({entry.position});
                                 }
                                 alive.back().last = entry.position;
                             });
    }
    cursor.gaps = std::move(alive);
}

LogPosition append_to_log(pg::Store& store, TenantId tenant, const Backlog& changes) {
    LogPosition position = 0;
    store.in_turn<LogEntry>(tenant, [&] {
        position = store.highest_number<LogEntry>(tenant);
        for (const std::string& block : changes.blocks()) {
            pg::check_for_interrupts();
            LogEntry entry{{}, tenant, checksum_of(block), ++position, block};
            store.insert(entry);
        }
    });
    store.advance();
    return position;
}

}  // namespace tagging
