#include "pg/store.h"

#include <algorithm>
#if __has_include(<malloc.h>)
#include <malloc.h>
#endif

#include "core/base/bytes.h"
#include "pg/lock.h"

extern "C" {
#include <access/xact.h>
#include <storage/lmgr.h>

#include <tcop/utility.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>
}

namespace tagging::pg {
namespace {

bool store_was_used = false;

void push_new_snapshot() {
    CommandCounterIncrement();
    PushCopiedSnapshot(GetTransactionSnapshot());
    UpdateActiveSnapshotCommandId();
}

struct Occupant {
    bool exists = false;
    TransactionId writer = InvalidTransactionId;  // who is still inserting, updating or deleting it
};

// A scan without an MVCC snapshot can miss a row that moves while it runs. The move leaves a new index
// entry, so the key is free only once a scan has met no entry that the scan before had not.
Occupant occupant_of(OpenRelation& table, Where& key) {
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    key.under(&dirty);

    Occupant occupant;
    std::vector<ItemPointerData> met;
    auto note_entry = [&](IndexEntry entry) {
        ItemPointerData row = entry.row();
        if (std::ranges::none_of(met,
                                 [&](ItemPointerData& other) { return ItemPointerEquals(&row, &other); })) {
            met.push_back(row);
        }
        return Verdict::Fetch;
    };
    auto note_row = [&](const TupleTableSlot&) {
        occupant = {true, TransactionIdIsValid(dirty.xmin) ? dirty.xmin : dirty.xmax};
        return false;
    };
    size_t met_before = 0;
    do {
        met_before = met.size();
        table.scan(key, 0, Callback<bool, const TupleTableSlot&>(note_row), Screen(note_entry));
    } while (!occupant.exists && met.size() > met_before);
    return occupant;
}

}  // namespace

// The allocator would otherwise keep what a large call took, if anything that stays was allocated after it.
void return_free_memory() {
    constexpr int kLongMilliseconds = 100;
    if (std::exchange(store_was_used, false) &&
        TimestampDifferenceExceeds(GetCurrentTransactionStartTimestamp(), GetCurrentTimestamp(),
                                   kLongMilliseconds)) {
#ifdef __GLIBC__
        malloc_trim(0);
#endif
    }
}

bool snapshot_is_fixed() {
    return IsolationUsesXactSnapshot();
}

void fail_on_concurrent_update() {
    throw Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update");
}

Store::Store(Access access) : access_(access) {
    store_was_used = true;
    call([&] {
        if (access == Access::Write) {
            PreventCommandIfParallelMode("tagging writes");
            push_new_snapshot();
        } else {
            PushActiveSnapshot(ActiveSnapshotSet() ? GetActiveSnapshot() : GetTransactionSnapshot());
        }
    });
}

void Store::close() {
    for (const std::unique_ptr<OpenRelation>& open : relations_) {
        open->close();
    }
    relations_.clear();
    call([&] {
        PopActiveSnapshot();
        if (access_ == Access::Write) {
            CommandCounterIncrement();
        }
    });
}

void Store::advance() {
    call([] {
        CommandCounterIncrement();
        UpdateActiveSnapshotCommandId();
    });
}

void Store::refresh() {
    call([] {
        PopActiveSnapshot();
        push_new_snapshot();
    });
}

void Store::see_latest() {
    call([] {
        PopActiveSnapshot();
        CommandCounterIncrement();
        PushCopiedSnapshot(GetLatestSnapshot());
        UpdateActiveSnapshotCommandId();
    });
}

OpenRelation& Store::relation(const TableName& name) {
    for (const std::unique_ptr<OpenRelation>& open : relations_) {
        if (&open->name() == &name) {
            return *open;
        }
    }
    const LOCKMODE lock = access_ == Access::Write ? RowExclusiveLock : AccessShareLock;
    return *relations_.emplace_back(std::make_unique<OpenRelation>(name, lock, context_));
}

Store::Highest Store::highest_entry(OpenRelation& table, int32_t tenant, bool check_visibility) {
    constexpr int kHintBits = 8;
    static std::array<ProbeHint, size_t{1} << kHintBits> hints;
    ProbeHint& hint = hints[mixed(uint64_t{table.oid()} << 32 | static_cast<uint32_t>(tenant), kHintBits)];

    Highest highest;
    ItemPointerData row = {};
    auto take_first = [&](IndexEntry entry) {
        highest.number = entry.integer(1);
        row = entry.row();
        return Verdict::Stop;
    };
    // The active snapshot can be later than the transaction's only one.
    Snapshot snapshot = check_visibility && snapshot_is_fixed() ? call(GetTransactionSnapshot) : nullptr;
    Where last =
        Where().is(tenant).from(0).backward().under(check_visibility ? snapshot : SnapshotAny).near(&hint);
    table.screen_entries(last, Screen(take_first));
    highest.is_visible = check_visibility && highest.number != 0 && table.shows(row, last.snapshot());
    return highest;
}

bool Store::lock_unless_changed(OpenRelation& table, ItemPointerData row, LockTupleMode mode) {
    if (table.lock(row, GetActiveSnapshot(), mode, LockWaitBlock, !snapshot_is_fixed()) == Locked::Yes) {
        return true;
    }
    if (snapshot_is_fixed()) {
        fail_on_concurrent_update();
    }
    refresh();
    return false;
}

bool Store::try_to_lock(OpenRelation& table, ItemPointerData row) {
    return table.lock(row, GetActiveSnapshot(), LockTupleExclusive, LockWaitSkip, false) == Locked::Yes;
}

void Store::in_turn(OpenRelation& table, int32_t tenant, const std::function<void()>& insert) {
    // Whatever else `insert` could wait for is taken first.
    table.prepare_to_write();
    call([] { GetCurrentTransactionId(); });

    const Lock turn(table.oid(), Lock::Kind::Turn, tenant);
    turn.acquire_without_queueing(ExclusiveLock);
    insert();
    turn.release(ExclusiveLock);
}

bool Store::is_taken(OpenRelation& table, Where key) {
    return occupant_of(table, key).exists;
}

bool Store::insert_if_absent(OpenRelation& table, int32_t tenant, Where key,
                             const std::function<void()>& insert) {
    Occupant occupant;
    in_turn(table, tenant, [&] {
        occupant = occupant_of(table, key);
        if (!occupant.exists) {
            insert();
        }
    });
    if (!occupant.exists) {
        advance();
        return true;
    }
    if (TransactionIdIsValid(occupant.writer)) {
        call([&] { XactLockTableWait(occupant.writer, nullptr, nullptr, XLTW_None); });
    } else if (snapshot_is_fixed()) {
        fail_on_concurrent_update();
    }
    refresh();
    return false;
}

}  // namespace tagging::pg
