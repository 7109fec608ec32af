#include "storage/index/compaction.h"

#include <algorithm>
#include <map>

#include "pg/worker.h"
#include "storage/index/blocks.h"

extern "C" {
#include <access/xact.h>
#include <commands/trigger.h>
#include <storage/procarray.h>
#include <utils/snapmgr.h>

PGDLLEXPORT void tagging_compaction_worker(Datum /*unused*/);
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

// One for each tenant whose log the running transaction has written to.
std::map<TenantId, LogWriter> log_writers;

LogWriter& log_writer_of(TenantId tenant) {
    return log_writers.try_emplace(tenant, tenant).first->second;
}

// For the tenant that this connection wrote to last: the positions at which it saw that no compaction would
// be due. This spares most commits a look at the index's state.
struct NotDue {
    TenantId tenant = 0;
    LogPosition first = 0;
    LogPosition end = 0;

    [[nodiscard]] bool covers(TenantId other, const LogWriter& log) const {
        return other == tenant && log.last() >= first && log.last() < end && log.weight() < kMinCompactAfter;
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

void insert_next_generation(pg::Store& store, IndexState state, int64_t least_interval = 0) {
    ++state.generation;
    state.highest_item =
        std::max(state.highest_item, static_cast<ItemNumber>(store.highest_number<Item>(state.tenant)));
    state.compact_after = static_cast<int32_t>(
        std::clamp(std::max(state.highest_item / kItemsPerUncompactedEntry, least_interval), kMinCompactAfter,
                   kMaxCompactAfter));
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

// While an old snapshot keeps the server from removing the blocks that compactions replace, they become
// rarer.
int64_t least_interval_after(const IndexState& state) {
    const TransactionId horizon = pg::call([] { return GetOldestNonRemovableTransactionId(nullptr); });
    return TransactionIdPrecedes(state.written_by, horizon) ? 0
                                                            : state.compact_after + state.compact_after / 8;
}

bool is_own(const IndexState& state) {
    return TransactionIdIsCurrentTransactionId(state.written_by);
}

// A large batch of changes goes straight into the blocks if this transaction wrote the index's state, as it
// did if it created or rebuilt the tenant.
bool try_to_merge_directly(pg::Store& store, TenantId tenant, ChangeSorter& changes) {
    constexpr size_t kFewestBlocks = 3;
    std::optional<IndexState> state =
        changes.count_blocks() >= kFewestBlocks ? index_state_of(store, tenant, SnapshotSelf) : std::nullopt;
    if (!state || !is_own(*state)) {
        return false;
    }
    store.advance();
    state->kinds |= merge_into_blocks(store, tenant, changes);
    store.erase(*state);
    state->epoch = random_epoch();
    insert_next_generation(store, *state);
    return true;
}

// Runs `act` on each tenant that this transaction has written to and whose log is `times` as long as it
// should be.
void for_each_long_log(int64_t times,
                       const std::function<void(pg::Store&, const IndexState&, const LogWriter&)>& act) {
    std::erase_if(log_writers, [](const auto& entry) { return not_due.covers(entry.first, entry.second); });
    if (log_writers.empty() || !OidIsValid(pg::internal_relation(IndexState::kTable.table.name()))) {
        return;
    }
    pg::Store store(pg::Access::Write);
    for (const auto& [tenant, log] : std::exchange(log_writers, {})) {
        const std::optional<IndexState> state = index_state_of(store, tenant, SnapshotSelf);
        if (!state || state->format != kIndexFormat) {
            continue;
        }
        if (std::max(log.last() - state->compacted_through, log.weight()) >= times * state->compact_after) {
            act(store, *state, log);
        } else {
            not_due = {tenant, log.last(), state->compacted_through + state->compact_after};
        }
    }
    store.close();
    // The server has fired the deferred triggers already, and would drop those that a compaction has queued.
    pg::call(AfterTriggerFireDeferred);
}

}  // namespace

LogCursor IndexState::compacted() const {
    return {compacted_through, unpack_ranges(packed_gaps, fail_on_corrupt_index)};
}

// Without an MVCC snapshot, a scan misses both generations if a compaction commits while it is between them.
std::optional<IndexState> index_state_of(pg::Store& store, TenantId tenant, Snapshot snapshot) {
    const pg::Where latest = pg::Where().is(tenant).backward().under(snapshot);
    const std::optional<IndexState> state = store.find<IndexState>(latest);
    return state || snapshot != SnapshotSelf ? state : store.find<IndexState>(latest);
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
    store.erase_all<BlockView>(pg::Where().is(tenant));
    store.erase_all<LogEntry>(pg::Where().is(tenant));
    store.advance();
}

void start_index(pg::Store& store, TenantId tenant, ChangeSorter& entries) {
    log_writers.erase(tenant);
    start_blocks(store, tenant);
    IndexState state;
    state.kinds = merge_into_blocks(store, tenant, entries);
    state.tenant = tenant;
    state.epoch = random_epoch();
    state.generation = store.highest_number<IndexState>(tenant);
    // Positions go on from those of a dropped log, but only while an entry holds the place.
    if (store.highest_number<LogEntry>(tenant) > 0) {
        state.compacted_through = LogWriter(tenant).append(store, {});
        state.pruned_through = state.compacted_through - 1;
    }
    insert_next_generation(store, state);
}

void record_changes(pg::Store& store, TenantId tenant, ChangeSorter& changes) {
    if (changes.count_blocks() > 0 && !try_to_merge_directly(store, tenant, changes)) {
        changes.take_blocks([&](std::string_view block) { log_writer_of(tenant).append(store, block); });
        store.advance();
    }
}

bool compact(pg::Store& store, TenantId tenant, Snapshot snapshot) {
    std::optional<IndexState> state = index_state_of(store, tenant, snapshot);
    if (!state || state->format != kIndexFormat) {
        return true;
    }
    if (!store.try_to_lock(*state)) {
        return false;
    }
    log_writers.erase(tenant);
    LogCursor cursor = state->compacted();
    ChangeSorter changes;
    read_log(store, tenant, cursor, snapshot,
             [&](const LogEntry& entry) { changes.add(std::string(entry.bytes)); });
    state->kinds |= merge_into_blocks(store, tenant, changes);
    close_dead_gaps(store, tenant, cursor);

    store.erase(*state);
    state->compacted_through = cursor.through;
    state->packed_gaps = pack_ranges(cursor.gaps);
    prune_log(store, *state, snapshot);
    insert_next_generation(store, *state, least_interval_after(*state));
    return true;
}

void empty_log(pg::Store& store, TenantId tenant) {
    const LogPosition last = LogWriter(tenant).append(store, {});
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

// No statement follows, so the compaction may take in all that is committed, whatever the isolation level:
// whoever sees the compaction sees those commits too.
void compact_before_commit() {
    for_each_long_log(1, [](pg::Store& store, const IndexState& state, const LogWriter& log) {
        // A bulk write should not leave its log to the readers. It tries again, since a compaction that is
        // in its way is usually about to commit.
        constexpr int kTriesAfterBulkWrite = 200;
        constexpr long kPauseMicroseconds = 10'000;
        int tries = log.weight() >= kMaxCompactAfter ? kTriesAfterBulkWrite : 1;
        while (!compact(store, state.tenant, SnapshotSelf) && --tries > 0) {
            pg_usleep(kPauseMicroseconds);
            pg::check_for_interrupts();
        }
    });
}

// A prepared transaction may stay open for long, so another process compacts what has committed.
void compact_before_prepare() {
    constexpr int64_t kTimesAsLong = 4;
    for_each_long_log(
        kTimesAsLong, [](pg::Store& store, const IndexState& state, const LogWriter& /*unused*/) {
            if (is_own(state)) {
                compact(store, state.tenant, SnapshotSelf);
            } else {
                pg::run_in_worker("tagging_compaction_worker", "tagging compaction", state.tenant);
            }
        });
}

void give_up_reserved_positions() {
    for (auto& [tenant, log] : log_writers) {
        log.give_up_reserved_positions();
    }
}

void forget_log_writers() {
    log_writers.clear();
}

}  // namespace tagging

void tagging_compaction_worker(Datum /*unused*/) {
    using namespace tagging;
    pg::serve_as_worker([] {
        pg::Store store(pg::Access::Write);
        compact(store, pg::worker_argument(), SnapshotSelf);
        store.close();
    });
}
