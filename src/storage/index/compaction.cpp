#include "storage/index/compaction.h"

#include <algorithm>
#include <map>

#include "storage/index/blocks.h"

extern "C" {
#include <commands/trigger.h>
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

// A longer log makes compactions cheaper per write, and a connection's first read dearer.
constexpr int64_t kItemsPerUncompactedEntry = 32;
constexpr int64_t kMinCompactAfter = 16;
constexpr int64_t kMaxCompactAfter = 1024;

// Compacted entries stay a while, so that a cache that was idle can catch up and need not start over.
constexpr int64_t kItemsPerKeptEntry = 128;
constexpr int64_t kMaxKeptEntries = 8192;

constexpr size_t kMaxBacklogBytes = size_t{32} << 20;
constexpr int64_t kMinCompactWithinTransaction = 8192;

// What the running transaction has logged for a tenant.
struct Logged {
    LogPosition last = 0;
    int64_t uncompacted = 0;
    int64_t compacted = 0;
};

std::map<TenantId, Logged> logged_by_tenant;

// For the tenant that this connection wrote to last, the positions at which it saw that no compaction would
// be due.
struct NotDue {
    TenantId tenant = 0;
    LogPosition first = 0;
    LogPosition end = 0;

    [[nodiscard]] bool covers(TenantId other, const Logged& logged) const {
        return other == tenant && logged.last >= first && logged.last < end &&
               logged.uncompacted < kMinCompactAfter;
    }
};

NotDue not_due;

int64_t random_epoch() {
    int64_t epoch = 0;
    if (!pg::call([&] { return pg_strong_random(&epoch, sizeof epoch); })) {
        throw Error(sqlstate::kInternal, "could not generate a random number");
    }
    return epoch;
}

void insert_next_generation(pg::Store& store, IndexState state) {
    ++state.generation;
    state.highest_item =
        std::max(state.highest_item, static_cast<ItemNumber>(store.highest_number<Item>(state.tenant)));
    state.compact_after = static_cast<int32_t>(
        std::clamp(state.highest_item / kItemsPerUncompactedEntry, kMinCompactAfter, kMaxCompactAfter));
    store.insert(state);
    store.advance();
}

void prune_log(pg::Store& store, IndexState& state, Snapshot snapshot) {
    // The newest entry always stays, since the next position is counted from it.
    const int64_t kept = std::clamp<int64_t>(state.highest_item / kItemsPerKeptEntry, 1, kMaxKeptEntries);
    const LogPosition through =
        std::min(state.compacted_through - kept, state.compacted().first_unread() - 1);
    if (through > state.pruned_through) {
        store.erase_all<LogEntry>(
            pg::Where().is(state.tenant).after(state.pruned_through).through(through).under(snapshot));
        state.pruned_through = through;
    }
}

// Changes that would at once call for a compaction skip the log.
bool try_to_merge_directly(pg::Store& store, TenantId tenant, Backlog& changes) {
    constexpr int64_t kUsualEntriesPerBlock = 4;
    const auto weight = static_cast<int64_t>(changes.blocks().size()) * kUsualEntriesPerBlock;
    if (weight < kMinCompactAfter) {
        return false;
    }
    store.refresh();
    std::optional<IndexState> state = index_state_of(store, tenant);
    if (!state || state->format != kIndexFormat || weight < state->compact_after ||
        !store.try_to_lock(*state)) {
        return false;
    }
    merge_into_blocks(store, tenant, changes);
    store.erase(*state);
    state->epoch = random_epoch();
    insert_next_generation(store, *state);
    return true;
}

}  // namespace

LogCursor IndexState::compacted() const {
    LogCursor cursor{compacted_through, {}};
    for (ByteReader reader(packed_gaps, fail_on_corrupt_index); !reader.done();) {
        cursor.gaps.push_back({reader.signed_varint(), reader.signed_varint()});
    }
    return cursor;
}

std::optional<IndexState> index_state_of(pg::Store& store, TenantId tenant, Snapshot snapshot) {
    return store.find<IndexState>(pg::Where().is(tenant).backward().under(snapshot));
}

void check_format(const IndexState& state, std::string_view tenant) {
    if (state.format != kIndexFormat) {
        throw Error(sqlstate::kNotReady,
                    concat("tenant ", in_quotes(tenant), " needs CALL tagging.maintain()"),
                    concat("Its index has format ", state.format, ", and this version reads format ",
                           kIndexFormat, "."),
                    "Run that command as the database's owner. It rebuilds the index.");
    }
}

bool is_compaction_due(pg::Store& store, const IndexState& state) {
    return store.highest_number<LogEntry>(state.tenant) - state.compacted_through >= state.compact_after;
}

void drop_index(pg::Store& store, TenantId tenant) {
    // A writer that rolled back to a savepoint has let go of the tenant, and may still compact it at commit.
    while (const auto state = store.find_and_lock<IndexState>(pg::Where().is(tenant), LockTupleExclusive)) {
        store.erase(*state);
        store.advance();
    }
    store.erase_all<StoredBlock>(pg::Where().is(tenant));
    store.erase_all<LogEntry>(pg::Where().is(tenant));
    store.advance();
}

void start_index(pg::Store& store, TenantId tenant, Backlog& entries) {
    merge_into_blocks(store, tenant, entries);
    IndexState state;
    state.tenant = tenant;
    state.epoch = random_epoch();
    state.generation = store.highest_number<IndexState>(tenant);
    // Positions go on from those of a dropped log, but only while an entry holds the place.
    if (store.highest_number<LogEntry>(tenant) > 0) {
        Backlog placeholder;
        placeholder.add({});
        state.compacted_through = append_to_log(store, tenant, placeholder);
        state.pruned_through = state.compacted_through - 1;
    }
    insert_next_generation(store, state);
}

void record_changes(pg::Store& store, TenantId tenant, Backlog& changes) {
    if (changes.blocks().empty() || try_to_merge_directly(store, tenant, changes)) {
        return;
    }
    Logged& logged = logged_by_tenant[tenant];
    logged.last = append_to_log(store, tenant, changes);
    logged.uncompacted += static_cast<int64_t>(changes.blocks().size());

    // The blocks that a transaction rewrites stay until it ends, so its compactions get ever rarer.
    if (logged.uncompacted >= std::max(kMinCompactWithinTransaction, logged.compacted / 2)) {
        logged.compacted += std::exchange(logged.uncompacted, 0);
        store.refresh();
        compact(store, tenant);
    }
}

void compact(pg::Store& store, TenantId tenant, Snapshot snapshot) {
    std::optional<IndexState> state = index_state_of(store, tenant, snapshot);
    if (!state || state->format != kIndexFormat || !store.try_to_lock(*state)) {
        return;
    }
    LogCursor cursor = state->compacted();
    Backlog backlog;
    read_log(store, tenant, cursor, snapshot, [&](LogEntry& entry) {
        backlog.add(std::move(entry.bytes));
        if (backlog.bytes() > kMaxBacklogBytes) {
            merge_into_blocks(store, tenant, backlog);
            backlog = {};
        }
    });
    merge_into_blocks(store, tenant, backlog);
    close_dead_gaps(store, tenant, cursor);

    store.erase(*state);
    state->compacted_through = cursor.through;
    state->packed_gaps.clear();
    for (const LogGap gap : cursor.gaps) {
        put_signed(state->packed_gaps, gap.first);
        put_signed(state->packed_gaps, gap.last);
    }
    prune_log(store, *state, snapshot);
    insert_next_generation(store, *state);
}

void empty_log(pg::Store& store, TenantId tenant) {
    Backlog placeholder;
    placeholder.add({});
    const LogPosition last = append_to_log(store, tenant, placeholder);
    store.refresh();
    // Locking waits for a compaction that is under way.
    if (!store.find_and_lock<IndexState>(pg::Where().is(tenant), LockTupleExclusive)) {
        fail_on_corrupt_index();
    }
    compact(store, tenant);
    IndexState state = index_state_of(store, tenant).value();
    store.erase(state);
    store.erase_all<LogEntry>(pg::Where().is(tenant).before(last));
    state.pruned_through = last - 1;
    state.packed_gaps.clear();
    state.epoch = random_epoch();
    insert_next_generation(store, state);
}

bool sees_whole_index(pg::Store& store, TenantId tenant) {
    const std::optional<IndexState> seen = index_state_of(store, tenant);
    const std::optional<IndexState> latest = index_state_of(store, tenant, SnapshotSelf);
    if (!seen || !latest) {
        return !seen && !latest;
    }
    // Nothing is decoded, since a rebuild must get past a corrupt log.
    const auto count_entries = [&](Snapshot snapshot) {
        int64_t count = 0;
        store.scan<LogEntry>(pg::Where().is(tenant).after(seen->pruned_through).under(snapshot),
                             [&](const LogEntry&) { ++count; });
        return count;
    };
    return seen->generation == latest->generation && count_entries(nullptr) == count_entries(SnapshotSelf);
}

// Here the compaction's lock is held only for the commit. And no statement follows, so the compaction may
// take in all that is committed, whatever the isolation level: whoever sees the compaction sees those commits
// too.
void compact_before_commit() {
    std::erase_if(logged_by_tenant,
                  [](const auto& entry) { return not_due.covers(entry.first, entry.second); });
    if (logged_by_tenant.empty() || !OidIsValid(pg::internal_relation(IndexState::kTable.table.name()))) {
        return;
    }
    pg::Store store(pg::Access::Write);
    for (const auto& [tenant, logged] : std::exchange(logged_by_tenant, {})) {
        const std::optional<IndexState> state = index_state_of(store, tenant, SnapshotSelf);
        if (state &&
            std::max(logged.last - state->compacted_through, logged.uncompacted) >= state->compact_after) {
            compact(store, tenant, SnapshotSelf);
        } else if (state) {
            not_due = {tenant, logged.last, state->compacted_through + state->compact_after};
        }
    }
    store.close();
    // The server has fired the deferred triggers already, and would drop those that the compaction has
    // queued.
    pg::call(AfterTriggerFireDeferred);
}

void forget_pending_compactions() {
    logged_by_tenant.clear();
}

}  // namespace tagging
