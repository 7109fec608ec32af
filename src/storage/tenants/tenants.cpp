#include "storage/tenants/tenants.h"

#include "pg/lock.h"
#include "pg/sequence.h"
#include "pg/waiting.h"
#include "storage/index/compaction.h"
#include "storage/tenants/move_notes.h"
#include "storage/tenants/routes.h"
#include "storage/tenants/sweep_waits.h"

extern "C" {

#include <utils/timestamp.h>
}

// Writers share a lock in the lock table, which costs nothing to share, where a row lock would make a
// multixact for each. But that table is small. So past a few tenants a transaction locks rows, and a sweep
// blocks both kinds: it takes the first lock, then locks the row for update and writes a new version.
//
// A sweep never joins a lock's queue, where an idle writer in front would stall all that come behind. It
// waits for the transactions that it finds. If others have begun by then, it closes a gate to new writers,
// for no longer than tagging.max_pause. Writes that always overlap and outlast that make it give up.

namespace tagging {
namespace {

constexpr int kMaxLocksInTable = 32;
int locks_in_table = 0;
Microseconds last_time = 0;

pg::Where by_name(std::string_view name) {
    return pg::Where(Tenant::kByName).is(name);
}

pg::Lock lock_of(pg::Store& store, std::string_view name, pg::Lock::Kind kind = pg::Lock::Kind::Tenant) {
    return pg::Lock(store.relation<Tenant>().oid(), kind, static_cast<uint32_t>(stable_hash(name)));
}

void share_after_sweep(pg::Store& store, std::string_view name) {
    // A move takes long to delete what it has left behind.
    store.refresh();
    if (const auto tenant = find_tenant(store, name); tenant && tenant->presence == Presence::Away) {
        fail_on_absence(*tenant);
    }
    lock_of(store, name).acquire(RowShareLock);
}

void share_in_table(pg::Store& store, std::string_view name) {
    const pg::Lock lock = lock_of(store, name);
    const LockAcquireResult result = lock.attempt(RowShareLock);
    if (result == LOCKACQUIRE_NOT_AVAIL) {
        share_after_sweep(store, name);
    } else if (result == LOCKACQUIRE_OK) {
        const pg::Lock gate = lock_of(store, name, pg::Lock::Kind::Gate);
        const bool is_open = gate.try_to_acquire(ShareLock);
        if (!is_open) {
            lock.release(RowShareLock);
            gate.acquire(ShareLock);
            if (!lock.try_to_acquire(RowShareLock)) {
                share_after_sweep(store, name);
            }
        }
        gate.release(ShareLock);
    }
    locks_in_table += result == LOCKACQUIRE_NOT_AVAIL || result == LOCKACQUIRE_OK ? 1 : 0;
    store.refresh();
}

// Takes both the lock in the table and the row, or neither.
bool try_to_lock_alone(pg::Store& store, std::string_view name) {
    const pg::Lock lock = lock_of(store, name);
    const LockAcquireResult result = lock.attempt(ExclusiveLock);
    if (result == LOCKACQUIRE_NOT_AVAIL) {
        return false;
    }
    store.refresh();
    if (const std::optional<Tenant> tenant = find_tenant(store, name);
        tenant && !store.try_to_lock(*tenant)) {
        lock.release(ExclusiveLock);
        if (pg::snapshot_is_fixed()) {
            store.see_latest();
            if (const auto latest = find_tenant(store, name);
                !latest || latest->written_by != tenant->written_by) {
                pg::fail_on_concurrent_update();
            }
        }
        return false;
    }
    locks_in_table += result == LOCKACQUIRE_OK ? 1 : 0;
    return true;
}

void wait_for_holders(pg::Store& store, std::string_view name) {
    lock_of(store, name).wait_for_holders(ExclusiveLock);
    store.refresh();
    if (const std::optional<Tenant> tenant = find_tenant(store, name)) {
        pg::wait_for_holders_of_row(store.relation<Tenant>().oid(), tenant->place);
    }
}

enum class Outcome : uint8_t { Locked, LostToSweep, WritersStayed };

Outcome try_behind_gate(pg::Store& store, std::string_view name, int64_t milliseconds, TimestampTz began) {
    constexpr long kPauseMicroseconds = 500;
    const pg::Lock lock = lock_of(store, name);
    const pg::Lock gate = lock_of(store, name, pg::Lock::Kind::Gate);
    if (!gate.try_to_acquire(ExclusiveLock)) {
        return Outcome::LostToSweep;
    }
    const TimestampTz end = TimestampTzPlusMilliseconds(GetCurrentTimestamp(), milliseconds);
    Outcome outcome = Outcome::Locked;
    while (!try_to_lock_alone(store, name)) {
        if (!lock.try_to_acquire(RowShareLock)) {
            outcome = Outcome::LostToSweep;
            break;
        }
        lock.release(RowShareLock);
        if (GetCurrentTimestamp() >= end) {
            outcome = Outcome::WritersStayed;
            break;
        }
        pg_usleep(kPauseMicroseconds);
        pg::check_for_interrupts();
        pg::check_lock_timeout(began);
    }
    gate.release(ExclusiveLock);
    return outcome;
}

[[noreturn]] void fail_on_long_writes(std::string_view name) {
    constexpr SqlState kLockNotAvailable = "55P03";
    throw Error(kLockNotAvailable, concat("could not lock tenant ", in_quotes(name)),
                concat("It always had an open write that lasted over ", max_pause_milliseconds,
                       " ms more, and new writers are held back for no longer than that."),
                "Try again later, or raise tagging.max_pause.");
}

void lock_alone(pg::Store& store, std::string_view name) {
    constexpr int64_t kFirstGateMilliseconds = 16;
    constexpr int kTriesWithLongestGate = 5;
    const int64_t longest = max_pause_milliseconds;
    const TimestampTz began = GetCurrentTimestamp();
    int64_t closed_for = std::min(kFirstGateMilliseconds, longest);
    for (int tries_left = kTriesWithLongestGate; !try_to_lock_alone(store, name);) {
        pg::check_for_interrupts();
        pg::check_lock_timeout(began);
        const TimestampTz wait_began = GetCurrentTimestamp();
        wait_for_holders(store, name);
        // The next writes are likely to last as long as those did.
        if (const int64_t waited = TimestampDifferenceMilliseconds(wait_began, GetCurrentTimestamp());
            waited < longest) {
            closed_for = std::clamp(2 * waited, closed_for, longest);
        }
        const Outcome outcome = try_behind_gate(store, name, closed_for, began);
        if (outcome == Outcome::Locked) {
            return;
        }
        if (outcome == Outcome::WritersStayed) {
            if (closed_for == longest && --tries_left == 0) {
                fail_on_long_writes(name);
            }
            closed_for = std::min(4 * closed_for, longest);
        }
    }
}

std::optional<Tenant> lock_row(pg::Store& store, std::string_view name, LockTupleMode mode) {
    std::optional<Tenant> tenant = store.find_and_lock<Tenant>(by_name(name), mode);
    store.refresh();
    return tenant;
}

// A writer with an older snapshot would miss our changes. The new row version makes it fail instead.
void write_new_version(pg::Store& store, Tenant& tenant) {
    store.update(tenant);
    store.advance();
}

std::optional<Tenant> hold_to_sweep(pg::Store& store, std::string_view name) {
    // The version that an earlier sweep of this transaction wrote serves this one too.
    static ItemPointerData swept = {};
    static TransactionId swept_by = InvalidTransactionId;
    if (std::optional<Tenant> held = store.last_updated<Tenant>(); held && held->name == name &&
                                                                   held->written_by == swept_by &&
                                                                   ItemPointerEquals(&held->place, &swept)) {
        return held;
    }
    lock_alone(store, name);
    std::optional<Tenant> tenant = lock_row(store, name, LockTupleExclusive);
    if (tenant) {
        if (pg::snapshot_is_fixed() && !sees_whole_index(store, tenant->id)) {
            pg::fail_on_concurrent_update();
        }
        write_new_version(store, *tenant);
        swept = tenant->place;
        swept_by = GetCurrentTransactionIdIfAny();
    }
    if (locks_in_table > kMaxLocksInTable) {
        lock_of(store, name).release(ExclusiveLock);
    }
    return tenant;
}

std::optional<Tenant> hold_shared(pg::Store& store, std::string_view name, Hold hold) {
    const bool in_table = locks_in_table < kMaxLocksInTable;
    if (in_table) {
        share_in_table(store, name);
    }
    std::optional<Tenant> tenant = find_tenant(store, name);
    if (!tenant) {
        return tenant;
    }
    const pg::Version version = store.relation<Tenant>().version_of(tenant->place);
    if (version == pg::Version::Own || (hold == Hold::Write && in_table && version == pg::Version::Settled)) {
        return tenant;
    }
    tenant = lock_row(store, name, hold == Hold::Write ? LockTupleKeyShare : LockTupleNoKeyExclusive);
    if (tenant && hold == Hold::Curate) {
        write_new_version(store, *tenant);
    }
    return tenant;
}

// The sequence has no last number if it was restarted, or not copied with the tables.
TenantId next_tenant_id(pg::Store& store) {
    const pg::Sequence ids("tenant_ids");
    const auto last = ids.last_drawn() == 0 ? store.find<Tenant>(pg::Where().backward()) : std::nullopt;
    return static_cast<TenantId>(ids.next(last ? last->id : 0));
}

// Returns false if another session has created it meanwhile.
bool create_tenant(pg::Store& store, std::string_view name) {
    Tenant tenant{{}, 0, std::string(name), current_time()};
    const bool created = store.insert_if_absent<Tenant>(0, by_name(name), [&] {
        tenant.id = next_tenant_id(store);
        store.insert(tenant);
    });
    if (created) {
        ChangeSorter nothing;
        start_index(store, tenant.id, nothing);
    }
    return created;
}

}  // namespace

std::optional<Tenant> find_tenant(pg::Store& store, std::string_view name) {
    return store.find<Tenant>(by_name(name));
}

Oid lock_id_of(pg::Store& store, std::string_view name) {
    return lock_of(store, name).id();
}

void wait_for_open_writes(std::string_view tenant) {
    pg::Store store(pg::Access::Write);
    wait_for_holders(store, tenant);
    store.close();
}

void fail_on_absence(const Tenant& tenant) {
    const bool away = tenant.presence == Presence::Away;
    throw Error(
        sqlstate::kInUse,
        concat("tenant ", in_quotes(tenant.name), away ? " lives on another shard" : " is being moved"),
        "Nothing was changed.", away ? "Try again, through the router." : "Try again shortly.");
}

std::optional<HeldTenant> hold_tenant(pg::Store& store, std::string_view name, Hold hold,
                                      IfMissing if_missing) {
    // Whoever is creating the tenant need not be waited for.
    if (hold >= Hold::Sweep && if_missing == IfMissing::Skip && !find_tenant(store, name)) {
        return std::nullopt;
    }
    for (bool created = false;; created = create_tenant(store, name)) {
        std::optional<Tenant> tenant =
            hold >= Hold::Sweep ? hold_to_sweep(store, name) : hold_shared(store, name, hold);
        if (tenant && !tenant->takes_writes() && hold != Hold::Move) {
            fail_on_absence(*tenant);
        }
        if (tenant) {
            note_writes_for_move(store, *tenant);
            return HeldTenant{std::move(*tenant), created, hold >= Hold::Sweep};
        }
        if (if_missing == IfMissing::Skip) {
            return std::nullopt;
        }
        if (hold != Hold::Move) {
            require_route_to_here(store, name);
        }
    }
}

void note_use_of_scopes(pg::Store& store, Tenant& tenant) {
    if (tenant.uses_scopes) {
        return;
    }
    tenant = lock_row(store, tenant.name, LockTupleNoKeyExclusive).value();
    if (!std::exchange(tenant.uses_scopes, true)) {
        write_new_version(store, tenant);
    }
}

void change_fields(pg::Store& store, Tenant& tenant, const std::function<void(std::vector<Field>&)>& change) {
    // An import tries its rows on a tenant that has no row yet.
    const bool is_stored = ItemPointerIsValid(&tenant.place);
    if (is_stored) {
        tenant = lock_row(store, tenant.name, LockTupleNoKeyExclusive).value();
    }
    std::vector<Field> fields = unpack_fields(tenant.packed_fields);
    change(fields);
    const std::string packed = pack_fields(fields);
    if (std::exchange(tenant.packed_fields, packed) != packed && is_stored) {
        write_new_version(store, tenant);
    }
}

void note_use_of_rules(pg::Store& store, Tenant& tenant) {
    if (!std::exchange(tenant.has_rules, true)) {
        write_new_version(store, tenant);
    }
}

Microseconds current_time() {
    last_time = GetCurrentTimestamp();
    return last_time;
}

Microseconds last_time_given() {
    return last_time;
}

void forget_tenant_locks() {
    locks_in_table = 0;
}

}  // namespace tagging
