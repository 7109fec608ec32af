#include "storage/outbox/outbox.h"

#include <algorithm>

#include "pg/lock.h"
#include "pg/sequence.h"

extern "C" {
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

constexpr const char* kSeqs = "event_seqs";
constexpr int64_t kEndless = INT64_MAX;

// Either makes a batch of some tens of milliseconds.
constexpr size_t kRowsInBatch = 5000;
constexpr int64_t kEventsInBatch = 100'000;

struct IdRange {
    int64_t first = 0;
    int64_t last = 0;

    [[nodiscard]] pg::Where rows() const { return pg::Where().from(first).through(last); }
};

// These two tables have one live row. It is replaced by one with a higher key and not updated, or an old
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

[[noreturn]] void fail_on_corrupt_numbering() {
    throw Error(sqlstate::kCorrupt, "the numbering of events is corrupt");
}

// The last range is endless. The others are gaps, where a row may yet commit.
std::vector<IdRange> unnumbered_ranges(pg::Store& store) {
    const std::optional<Numbering> numbering = live_row<Numbering>(store);
    if (!numbering) {
        return {{1, kEndless}};
    }
    std::vector<IdRange> ranges;
    for (ByteReader reader(numbering->packed_unnumbered, fail_on_corrupt_numbering); !reader.done();) {
        ranges.push_back({reader.signed_varint(), reader.signed_varint()});
    }
    return ranges;
}

// For each range, whether a snapshot taken after this may still lack some row of it.
std::vector<bool> find_open_ranges(pg::Store& store, const std::vector<IdRange>& ranges) {
    std::vector<bool> open(ranges.size(), true);
    const pg::Lock drawing = drawing_lock(store);
    if (ranges.size() == 1 || !drawing.try_to_acquire(ExclusiveLock)) {
        return open;
    }
    drawing.release(ExclusiveLock);
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    for (size_t i = 0; i + 1 < ranges.size(); ++i) {
        open[i] = store.find<OutboxHead>(ranges[i].rows().under(&dirty)).has_value();
    }
    return open;
}

// The caller holds the numbering lock, so the numbers are consecutive.
NumberedRow draw_numbers(const pg::Sequence& seqs, const OutboxHead& row) {
    NumberedRow numbered{{}, 0, row.id, row.count, hash_of(row.tenant)};
    for (int32_t event = 0; event < row.count; ++event) {
        numbered.last_seq = seqs.next();
    }
    return numbered;
}

}  // namespace

void append_to_outbox(pg::Store& store, std::string_view tenant, Microseconds at, const EventPacker& events) {
    const pg::Lock drawing = drawing_lock(store);
    drawing.acquire(ShareLock);
    OutboxRow row{{{}, pg::Sequence("outbox_ids").next(), at, events.count(), std::string(tenant)},
                  events.packed()};
    store.insert(row);
    drawing.release(ShareLock);
}

pg::Where numbered_after(Seq after, std::optional<std::string_view> tenant) {
    return tenant ? pg::Where(NumberedRow::kByTenant).is(hash_of(*tenant)).after(after)
                  : pg::Where().after(after);
}

void scan_unnumbered(pg::Store& store, const std::function<bool(OutboxHead&)>& visit) {
    bool more = true;
    for (const IdRange range : unnumbered_ranges(store)) {
        if (more) {
            store.scan<OutboxHead>(range.rows(), [&](OutboxHead& row) { return more = visit(row); });
        }
    }
}

std::vector<int64_t> outbox_ids_of(pg::Store& store, std::string_view tenant) {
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
    return ids;
}

// An item's next event is written only after its last has committed. So one snapshot, read by id, keeps
// each item's events in order.
bool number_rows() {
    pg::Store store(pg::Access::Write);
    numbering_lock().acquire(ExclusiveLock);
    store.see_latest();
    const std::vector<IdRange> ranges = unnumbered_ranges(store);
    const std::vector<bool> open = find_open_ranges(store, ranges);
    store.see_latest();

    const pg::Sequence seqs(kSeqs);
    size_t rows = 0;
    int64_t events = 0;
    const auto has_room = [&] { return rows < kRowsInBatch && events < kEventsInBatch; };
    Numbering numbering;
    for (size_t i = 0; i < ranges.size(); ++i) {
        int64_t next = ranges[i].first;
        const auto leave_unnumbered = [&](int64_t last) {
            if (next <= last && (open[i] || !has_room())) {
                put_signed(numbering.packed_unnumbered, next);
                put_signed(numbering.packed_unnumbered, last);
            }
        };
        store.scan<OutboxHead>(ranges[i].rows(), [&](const OutboxHead& row) {
            if (!has_room()) {
                return false;
            }
            leave_unnumbered(row.id - 1);
            next = row.id + 1;
            NumberedRow numbered = draw_numbers(seqs, row);
            store.insert(numbered);
            numbering.last_seq = numbered.last_seq;
            ++rows;
            events += row.count;
            return true;
        });
        leave_unnumbered(ranges[i].last);
    }
    if (rows > 0) {
        replace_live_row(store, numbering);
        pg::make_drawn_numbers_durable();
    }
    store.close();
    return !has_room();
}

bool is_numbering() {
    return numbering_lock().is_held(ExclusiveLock);
}

std::vector<NumberedRow> number_provisionally(std::span<const OutboxHead> rows) {
    const pg::Lock numbering = numbering_lock();
    const pg::Sequence seqs(kSeqs);
    std::vector<NumberedRow> numbered;
    numbering.acquire(ExclusiveLock);
    for (const OutboxHead& row : rows) {
        numbered.push_back(draw_numbers(seqs, row));
    }
    numbering.release(ExclusiveLock);
    pg::make_drawn_numbers_durable();
    return numbered;
}

Seq last_stored_seq(pg::Store& store) {
    return live_row<Numbering>(store).value_or(Numbering{}).last_seq;
}

bool has_been_drawn(pg::Store& store, Seq seq) {
    return seq <= last_stored_seq(store) || seq <= pg::Sequence(kSeqs).last_drawn();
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
                // A row that went with its tenant does not count: a reader from before it misses nothing.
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
