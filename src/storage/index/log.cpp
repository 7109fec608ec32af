#include "storage/index/log.h"

#include "storage/index/blocks.h"

extern "C" {
#include <utils/snapmgr.h>
}

namespace tagging {

namespace {

constexpr LogPosition kEndOfLog = INT64_MAX;

// Of an entry that is committed or may yet be.
int32_t positions_reserved_by(pg::Store& store, TenantId tenant, LogPosition position) {
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    return store.find<LogEntry>(pg::Where().is(tenant, position).under(&dirty)).value_or(LogEntry{}).reserved;
}

// If an entry is not visible, neither are those in the positions that it has reserved.
void scan_visible(pg::Store& store, TenantId tenant, NumberRange range, Snapshot snapshot,
                  pg::ProbeHint& hint, const auto& visit) {
    for (int patience = 4; range.first <= range.last;) {
        int invisible = 0;
        LogPosition tried = 0;
        pg::Where where = pg::Where().is(tenant).from(range.first).under(snapshot).near(&hint);
        if (range.last != kEndOfLog) {
            where.through(range.last);
        }
        if (store.scan_if_short<LogEntry>(where, visit)) {
            return;
        }
        store.scan<LogEntry>(
            where,
            [&](pg::IndexEntry entry) {
                // A position can have the index entry of a row that was rolled back, and then another.
                if (const LogPosition position = entry.integer(1); position != tried) {
                    if (invisible++ == patience) {
                        return pg::Verdict::Stop;
                    }
                    tried = position;
                }
                return pg::Verdict::Fetch;
            },
            [&](const LogEntry& entry) {
                invisible = 0;
                visit(entry);
            });
        if (invisible <= patience) {
            return;
        }
        const int32_t reserved = positions_reserved_by(store, tenant, tried);
        range.first = tried + reserved + 1;
        patience = reserved > 0 ? patience : 2 * patience;
    }
}

}  // namespace

void read_log(pg::Store& store, TenantId tenant, LogCursor& cursor, Snapshot snapshot,
              const std::function<void(const LogEntry&)>& visit) {
    std::vector<NumberRange> still_open;
    // Returns the position after the last entry found.
    const auto read = [&](NumberRange range) {
        LogPosition next = range.first;
        scan_visible(store, tenant, range, snapshot, cursor.hint, [&](const LogEntry& entry) {
            if (entry.position > next) {
                // Without a snapshot, the entry before may have committed while we passed.
                if (entry.follows &&
                    !store.find<LogEntry>(pg::Where().is(tenant, entry.position - 1).under(snapshot))) {
                    fail_on_corrupt_index();
                }
                still_open.push_back({next, entry.position - 1});
            }
            next = entry.position + 1;
            check_block(entry.bytes, entry.checksum);
            visit(entry);
        });
        return next;
    };
    for (const NumberRange gap : cursor.gaps) {
        if (const LogPosition next = read(gap); next <= gap.last) {
            still_open.push_back({next, gap.last});
        }
    }
    cursor.through = read({cursor.through + 1, kEndOfLog}) - 1;
    cursor.gaps = std::move(still_open);
}

void close_dead_gaps(pg::Store& store, TenantId tenant, LogCursor& cursor) {
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    std::vector<NumberRange> alive;
    for (NumberRange gap : cursor.gaps) {
        while (const auto entry = store.find<LogEntry>(
                   pg::Where().is(tenant).from(gap.first).through(gap.last).under(&dirty))) {
            if (alive.empty() || alive.back().last + 1 != entry->position) {
                alive.push_back({entry->position});
            }
            alive.back().last = std::min(gap.last, entry->position + entry->reserved);
            gap.first = alive.back().last + 1;
        }
    }
    cursor.gaps = std::move(alive);
}

LogPosition LogWriter::append(pg::Store& store, std::string_view block) {
    constexpr int64_t kEntriesBeforeReserving = 16;
    constexpr int64_t kUsualEntryBytes = 256;
    constexpr int64_t kGrowth = 8;
    constexpr int64_t kMaxReserved = 1 << 30;
    LogEntry entry{{}, tenant_, checksum_of(block), next_, block, true};
    const auto insert = [&] {
        entry.reserved = static_cast<int32_t>(next_ < end_ ? end_ - ++next_ : 0);
        store.insert(entry);
    };
    if (next_ < end_) {
        insert();
    } else {
        store.in_turn<LogEntry>(tenant_, [&] {
            const auto [highest, is_visible] = store.highest_entry<LogEntry>(tenant_);
            entry.position = highest + 1;
            entry.follows = is_visible;
            if (count_ >= kEntriesBeforeReserving) {
                // Other writers count on from this empty entry.
                LogEntry end{{},
                             tenant_,
                             checksum_of({}),
                             entry.position + std::min(kGrowth * count_, kMaxReserved),
                             {}};
                store.insert(end);
                next_ = entry.position;
                end_ = end.position;
            }
            insert();
        });
    }
    ++count_;
    weight_ += 1 + std::ssize(block) / kUsualEntryBytes;
    return last_ = entry.position;
}

}  // namespace tagging
