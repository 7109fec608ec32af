#include "storage/outbox/outbox.h"

#include <algorithm>

#include "core/base/number_ranges.h"
#include "pg/lock.h"
#include "pg/sequence.h"
#include "storage/outbox/event_seqs.h"

extern "C" {
#include <access/xlog.h>
#include <utils/catcache.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
}

namespace tagging {
namespace {

constexpr int64_t kEndless = INT64_MAX;

// A batch ends at either limit, which takes some tens of milliseconds.
constexpr size_t kRowsInBatch = 5000;
constexpr int64_t kEventsInBatch = 100'000;

pg::Where rows_in(NumberRange ids) {
    return pg::Where().from(ids.first).through(ids.last);
}

// These two tables have one live row. It is replaced by a row with a higher key. If it were updated, an old
// snapshot would make every reader walk a chain of dead versions.
struct Numbering : pg::Stored {
    static inline const pg::TableName kTable{
        "event_numbering", "last_seq unnumbered", {"event_numbering_pkey"}};

    Seq last_seq = 0;
    std::string packed_unnumbered;

    auto fields() { return std::tie(last_seq, packed_unnumbered); }
};

struct Pruning : pg::Stored {
    static inline const pg::TableName kTable{"event_pruning", "last_seq", {"event_pruning_pkey"}};

    Seq last_seq = 0;

    auto fields() { return std::tie(last_seq); }
};

template <typename Row>
std::optional<Row> live_row(pg::Store& store) {
    return store.find<Row>(pg::Where().backward());
}

template <typename Row>
void replace_live_row(pg::Store& store, Row row) {
    if (const std::optional<Row> old = live_row<Row>(store)) {
        store.erase(*old);
    }
    store.insert(row);
}

// Writers share it for the instant between drawing an id and inserting their row.
pg::Lock drawing_lock(pg::Store& store) {
    return pg::Lock(store.relation<OutboxRow>().oid());
}

pg::Lock numbering_lock() {
    return pg::Lock(pg::internal_relation(Numbering::kTable.table.name()));
}

int32_t hash_of(std::string_view tenant) {
    return static_cast<int32_t>(stable_hash(tenant));
}

pg::Where numbered_after(Seq after, std::optional<std::string_view> tenant = {}) {
    return tenant ? pg::Where(NumberedRow::kByTenant).is(hash_of(*tenant)).after(after)
                  : pg::Where().after(after);
}

[[noreturn]] void fail_on_corrupt_numbering() {
    throw Error(sqlstate::kCorrupt, "the numbering of events is corrupt");
}

// The ids that have no numbers yet. The last range is endless. The others are gaps, where a row may yet
// commit.
std::vector<NumberRange> unnumbered_ranges(pg::Store& store) {
    const std::optional<Numbering> numbering = live_row<Numbering>(store);
    return numbering ? unpack_ranges(numbering->packed_unnumbered, fail_on_corrupt_numbering)
                     : std::vector<NumberRange>{{1, kEndless}};
}

// For each range, whether a row that a new snapshot does not show may still appear in it.
std::vector<bool> find_open_ranges(pg::Store& store, const std::vector<NumberRange>& ranges) {
    std::vector<bool> open(ranges.size(), true);
    const pg::Lock drawing = drawing_lock(store);
    if (ranges.size() == 1 || !drawing.try_to_acquire(ExclusiveLock)) {
        return open;
    }
    drawing.release(ExclusiveLock);
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    for (size_t i = 0; i + 1 < ranges.size(); ++i) {
        open[i] = store.find<OutboxHead>(rows_in(ranges[i]).under(&dirty)).has_value();
    }
    return open;
}

// Visits the rows that have no numbers yet, by id, until `visit` returns false.
void scan_unnumbered(pg::Store& store, const std::function<bool(OutboxHead&)>& visit) {
    bool more = true;
    for (const NumberRange range : unnumbered_ranges(store)) {
        if (more) {
            store.scan<OutboxHead>(rows_in(range), [&](OutboxHead& row) { return more = visit(row); });
        }
    }
}

// The caller holds the numbering lock.
std::vector<NumberedRow> give_numbers(pg::Store& store, std::span<const OutboxHead> rows) {
    int64_t events = 0;
    for (const OutboxHead& row : rows) {
        events += row.count;
    }
    Seq seq = draw_seqs(events, last_stored_seq(store)) - events;
    std::vector<NumberedRow> numbered;
    for (const OutboxHead& row : rows) {
        seq += row.count;
        numbered.push_back({{}, seq, row.id, row.count, hash_of(row.tenant)});
    }
    return numbered;
}

// Logical replication copies rows but not sequences. An id that was used before would never get a number.
int64_t last_id_before_first_draw(pg::Store& store) {
    require_own_events();
    const int64_t used = std::max(unnumbered_ranges(store).back().first - 1, last_outbox_id(store));
    if (used == 0) {
        start_seqs_at_one();
    }
    return used;
}

bool is_subscriber() {
    const Oid table = pg::internal_relation(NumberedRow::kTable.table.name());
    return pg::call([&] {
        CatCList* subscriptions = SearchSysCacheList1(SUBSCRIPTIONRELMAP, ObjectIdGetDatum(table));
        const bool any = subscriptions->n_members > 0;
        ReleaseSysCacheList(subscriptions);
        return any;
    });
}

}  // namespace

bool events_are_replicated() {
    return RecoveryInProgress() || is_subscriber();
}

void require_own_events() {
    if (is_subscriber()) {
        throw Error(sqlstate::kNotReady, "cannot change the tagging service on a logical subscriber",
                    "Its tables are copies of the publisher's.",
                    "Call this on the publisher, or finish the switch with DROP SUBSCRIPTION.");
    }
}

void append_to_outbox(pg::Store& store, std::string_view tenant, Microseconds at, const EventPacker& events) {
    const pg::Sequence ids("outbox_ids");
    const int64_t used = ids.last_drawn() == 0 ? last_id_before_first_draw(store) : 0;
    const pg::Lock drawing = drawing_lock(store);
    drawing.acquire(ShareLock);
    OutboxRow row{{{}, ids.next(used), at, events.count(), std::string(tenant)}, events.packed()};
    store.insert(row);
    drawing.release(ShareLock);
}

int64_t last_outbox_id(pg::Store& store) {
    return store.find<OutboxHead>(pg::Where().backward()).value_or(OutboxHead{}).id;
}

void scan_numbered(pg::Store& store, Seq after, std::optional<std::string_view> tenant,
                   const std::function<bool(const NumberedRow&)>& visit) {
    store.scan<NumberedRow>(numbered_after(after, tenant), visit);
}

std::optional<OutboxRow> events_of(pg::Store& store, const NumberedRow& numbered) {
    return store.find<OutboxRow>(pg::Where().is(numbered.outbox_id));
}

bool has_committed_unnumbered_rows(pg::Store& store, int64_t last_id) {
    bool found = false;
    scan_unnumbered(store, [&](const OutboxHead& row) {
        found = row.id <= last_id && store.relation<OutboxHead>().version_of(row.place) != pg::Version::Own;
        return !found && row.id < last_id;
    });
    return found;
}

std::vector<OutboxHead> unnumbered_rows(pg::Store& store, NumberRange ids) {
    std::vector<OutboxHead> rows;
    scan_unnumbered(store, [&](const OutboxHead& row) {
        if (row.id >= ids.first && row.id <= ids.last) {
            rows.push_back(row);
        }
        return row.id < ids.last;
    });
    return rows;
}

void rewrite_events_of(pg::Store& store, std::string_view tenant,
                       const std::function<std::optional<std::string>(std::string_view)>& rewrite) {
    // A write that left the index alone can have committed since a fixed snapshot was taken.
    store.see_latest();
    std::vector<int64_t> ids;
    store.scan<NumberedRow>(numbered_after(0, tenant),
                            [&](const NumberedRow& row) { ids.push_back(row.outbox_id); });
    scan_unnumbered(store, [&](const OutboxHead& row) {
        if (row.tenant == tenant) {
            ids.push_back(row.id);
        }
        return true;
    });
    std::ranges::sort(ids);

    for (const int64_t id : ids) {
        const pg::Where where = pg::Where().is(id);
        std::optional<OutboxRow> row = store.find<OutboxRow>(where);
        std::optional<std::string> events =
            row && row->tenant == tenant ? rewrite(row->events) : std::nullopt;
        // The row can be pruned before it is locked, but nothing else can change it.
        if (!events || !(row = store.find_and_lock<OutboxRow>(where, LockTupleExclusive))) {
            continue;
        }
        if (events->empty()) {
            store.erase(*row);
        } else {
            row->events = std::move(*events);
            store.update(*row);
        }
    }
    store.refresh();
}

// An item's next event is written only after its previous one has committed. So numbering the rows of one
// snapshot in the order of their ids keeps each item's events in order.
bool number_rows() {
    require_own_events();
    pg::Store store(pg::Access::Write);
    numbering_lock().acquire(ExclusiveLock);
    store.see_latest();
    const std::vector<NumberRange> ranges = unnumbered_ranges(store);
    const std::vector<bool> open = find_open_ranges(store, ranges);
    store.see_latest();

    std::vector<OutboxHead> rows;
    int64_t events = 0;
    const auto has_room = [&] { return rows.size() < kRowsInBatch && events < kEventsInBatch; };
    std::vector<NumberRange> left;
    for (size_t i = 0; i < ranges.size(); ++i) {
        int64_t next = ranges[i].first;
        const auto leave_unnumbered = [&](int64_t last) {
            if (next <= last && (open[i] || !has_room())) {
                left.push_back({next, last});
            }
        };
        store.scan<OutboxHead>(rows_in(ranges[i]), [&](const OutboxHead& row) {
            if (!has_room()) {
                return false;
            }
            leave_unnumbered(row.id - 1);
            next = row.id + 1;
            rows.push_back(row);
            events += row.count;
            return true;
        });
        leave_unnumbered(ranges[i].last);
    }
    if (!rows.empty()) {
        std::vector<NumberedRow> numbered = give_numbers(store, rows);
        for (NumberedRow& row : numbered) {
            store.insert(row);
        }
        replace_live_row(store, Numbering{{}, numbered.back().last_seq, pack_ranges(left)});
    } else if (last_outbox_id(store) > 0 || last_stored_seq(store) > 0) {
        jump_seqs_if_due(last_stored_seq(store));
    }
    store.close();
    return !has_room();
}

bool is_numbering() {
    return numbering_lock().is_held(ExclusiveLock);
}

void one_reader_at_a_time(pg::Store& store, const std::function<void()>& start_worker) {
    const pg::Lock launching(store.relation<NumberedRow>().oid());
    launching.acquire(ExclusiveLock);
    start_worker();
    launching.release(ExclusiveLock);
}

std::vector<NumberedRow> number_provisionally(pg::Store& store, std::span<const OutboxHead> rows) {
    const pg::Lock numbering = numbering_lock();
    numbering.acquire(ExclusiveLock);
    std::vector<NumberedRow> numbered = give_numbers(store, rows);
    numbering.release(ExclusiveLock);
    return numbered;
}

Seq last_stored_seq(pg::Store& store) {
    return live_row<Numbering>(store).value_or(Numbering{}).last_seq;
}

Seq pruned_through(pg::Store& store) {
    return live_row<Pruning>(store).value_or(Pruning{}).last_seq;
}

bool prune_outbox(pg::Store& store, Microseconds written_before, Seq through) {
    pg::Lock(store.relation<Pruning>().oid()).acquire(ExclusiveLock);
    store.see_latest();
    Pruning pruning;
    size_t rows = 0;
    store.scan<NumberedRow>(
        numbered_after(pruned_through(store)).through(through), [&](const NumberedRow& numbered) {
            if (const auto row = store.find<OutboxHead>(pg::Where().is(numbered.outbox_id))) {
                // Waiting for someone who is erasing an actor or a tenant could deadlock.
                if (row->at >= written_before || !store.try_to_lock(*row)) {
                    return false;
                }
                store.erase(*row);
                // Rows deleted with their tenant are not counted as pruned, since no reader can miss them.
                pruning.last_seq = numbered.last_seq;
            }
            store.erase(numbered);
            return ++rows < kRowsInBatch;
        });
    if (pruning.last_seq > 0) {
        replace_live_row(store, pruning);
    }
    return rows == kRowsInBatch;
}

}  // namespace tagging
