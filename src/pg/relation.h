// One of our tables, opened for one call: index scans and writes through the access methods.
//
// Nothing here checks privileges. After an error the server releases whatever is left open.
#pragma once

#include <array>
#include <forward_list>
#include <memory>

#include "pg/buffers.h"
#include "pg/catalog.h"
#include "pg/convert.h"
#include "pg/probe.h"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/relscan.h>
#include <access/tableam.h>
#include <nodes/execnodes.h>
}

namespace tagging::pg {

// Of a row that a scan has found.
inline TransactionId writer_of(const TupleTableSlot& slot) {
    return TTS_IS_BUFFERTUPLE(&slot)
               ? HeapTupleHeaderGetRawXmin(reinterpret_cast<const HeapTupleTableSlot&>(slot).tuple->t_data)
               : InvalidTransactionId;
}

enum class Locked : uint8_t {
    Yes,
    Newer,  // a later version of the row, which the snapshot does not show
    Gone,
    Busy,
};

enum class Version : uint8_t {
    Settled,
    Own,      // written by this transaction
    Changed,  // by another transaction, which may still be running
};

enum class Fetched : uint8_t {
    Invisible,
    Dead,  // for everyone, so that its index entry can be marked
    Visited,
    Enough,  // visited, and no more rows are wanted
};

class OpenRelation {
  public:
    // What it allocates is in `context`, which must outlive it.
    OpenRelation(const TableName& name, LOCKMODE lock, MemoryContext context);

    [[nodiscard]] const TableName& name() const { return name_; }
    [[nodiscard]] const ColumnMap& columns() const { return columns_; }
    [[nodiscard]] Oid oid() const { return RelationGetRelid(relation_); }

    // Visits visible rows until `visit` returns false. A screen sees each index entry before its row is read.
    void scan(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit,
              Screen screen = {});

    // The same for a range of few entries, at a fraction of the cost. Otherwise it visits none and returns
    // false.
    bool scan_if_short(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit);

    // Fills `rows` with the places that the first entries of a range lead to, as far as one leaf tells.
    // Returns how many. The screen runs with that leaf locked, so it must be quick and throw no Error.
    size_t locate(const Where& where, std::span<ItemPointerData> rows, Screen screen = {});

    // Shows a screen the entries of a range, and reads no row. It may see the first ones twice, and with
    // their leaf locked.
    void screen_entries(const Where& where, Screen screen);

    // Whether an MVCC snapshot shows the row to which an index entry leads.
    bool shows(ItemPointerData row, Snapshot snapshot);

    // Lets later readers pass over the entries of dead rows in a range.
    void mark_dead_entries(const Where& where);

    // These start to load what fetch() will read, and what a probe of the first index will.
    void prefetch(std::span<const ItemPointerData> rows) { prefetch_rows(relation_, rows); }
    void prefetch(ItemPointerData row);
    void prefetch(ProbeHint hint);

    // Whether the index has at least so many entries in a range, of rows that are visible or not.
    bool has_entries(const Where& where, size_t wanted);

    // Visits the first visible row, if there is one.
    void find(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit);

    // Visits the row to which an index entry once led, if the active snapshot shows one. That may now be
    // another row.
    Fetched fetch(ItemPointerData row, int columns, Callback<bool, const TupleTableSlot&> visit);

    // Visits the row version at a place, if the active snapshot shows it.
    void fetch_version(ItemPointerData row, int columns, Callback<bool, const TupleTableSlot&> visit);

    // Visits the row that this transaction updated last, if it has not changed since.
    void fetch_last_update(int columns, Callback<bool, const TupleTableSlot&> visit);

    // These do an executor's duties: constraints, indexes and triggers. They take a callback that fills
    // the values, which live no longer than the write, and return where the row went.
    using Fill = Callback<void, std::span<NullableDatum>>;
    ItemPointerData insert(Fill fill);
    void insert_many(std::span<ItemPointerData> places, Fill fill);
    ItemPointerData update(ItemPointerData row, Fill fill);
    void erase(ItemPointerData row);

    [[nodiscard]] bool has_triggers() const;

    // Has inserts leave out a unique index, whose entries the caller then adds, and resumes it. An index
    // takes them far quicker in its own order. Nobody may look for those keys meanwhile. Returns false,
    // changing nothing, if the table has triggers, which might.
    bool postpone_index(int number);
    void add_postponed_entry(ItemPointerData row, Fill fill);
    void resume_index();

    Version version_of(ItemPointerData row);

    // Opens what a write needs, if the first write should not be the one to wait for it.
    void prepare_to_write();

    // With `follow`, a row that was updated meanwhile is locked in its latest version.
    Locked lock(ItemPointerData row, Snapshot snapshot, LockTupleMode mode, LockWaitPolicy wait, bool follow);

    void close();

  private:
    // Beginning a scan costs more than a look-up does, so finished ones are kept for the next.
    struct Scan {
        int index = 0;
        int count = 0;
        bool with_entries = false;
        bool busy = false;
        IndexScanDesc description = nullptr;
        TupleTableSlot* slot = nullptr;
        std::array<ScanKeyData, Where::kMaxConditions> keys = {};
        std::array<std::string, Where::kMaxConditions> varlenas = {};
    };

    // A visit may read other rows of the table, so there can be several.
    struct Fetcher {
        bool busy = false;
        IndexFetchTableData* description = nullptr;
        TupleTableSlot* slot = nullptr;
    };

    Fetched fetch(ItemPointerData row, Snapshot snapshot, int columns,
                  Callback<bool, const TupleTableSlot&> visit);
    bool visit_probed(const Where& where, bool only_first, int columns,
                      Callback<bool, const TupleTableSlot&> visit);
    void run_scan(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit,
                  Screen screen = {});
    Scan& start_scan(const Where& where, bool with_entries);
    Relation index(int number);
    Probed probe(const Where& where, std::span<ItemPointerData> rows, Screen screen = {});
    using RowValues = std::array<NullableDatum, kMaxTableColumns>;
    RowValues fill_slot(TupleTableSlot* slot, Fill fill);
    bool was_stored_as(TupleTableSlot* slot, const RowValues& values);
    template <typename Write>
    void write(Write body);
    template <typename Write>
    ItemPointerData write_new_row(Fill fill, Write body);

    const TableName& name_;
    MemoryContext context_;
    Relation relation_;
    const ColumnMap& columns_;
    std::array<Relation, 3> indexes_ = {};
    std::vector<std::unique_ptr<Scan>> scans_;
    std::array<ProbeHint, 3> hints_;
    std::forward_list<Fetcher> fetchers_;

    EState* executor_ = nullptr;
    ResultRelInfo* target_ = nullptr;
    TupleTableSlot* new_row_ = nullptr;
    TupleTableSlot* old_row_ = nullptr;
    std::vector<TupleTableSlot*> batch_;
    int postponed_ = -1;  // among the indexes of target_
    Scratch scratch_;
};

}  // namespace tagging::pg
