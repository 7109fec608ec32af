#include "pg/relation.h"

#include <algorithm>
#include <map>

#include "core/base/prefetch.h"
#include "pg/buffers.h"
#include "pg/compat_executor.h"

extern "C" {
#include <access/heapam.h>
#include <access/itup.h>
#include <access/relation.h>
#include <access/table.h>
#include <access/xact.h>
#include <catalog/pg_collation_d.h>
#include <commands/trigger.h>
#include <executor/executor.h>
#include <pgstat.h>
#include <storage/bufmgr.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {
namespace {

// All our indexes are on built-in types, whose comparisons never change.
FmgrInfo* comparison_for(Relation btree, int column, StrategyNumber strategy) {
    static std::map<std::pair<Oid, StrategyNumber>, FmgrInfo> comparisons;
    const Oid type = btree->rd_opcintype[column];
    FmgrInfo& comparison = comparisons[{type, strategy}];
    if (!OidIsValid(comparison.fn_oid)) {
        call([&] {
            const Oid test =
                get_opfamily_member(btree->rd_opfamily[column], type, type, static_cast<int16>(strategy));
            fmgr_info_cxt(get_opcode(test), &comparison, TopMemoryContext);
        });
    }
    return &comparison;
}

// Without this, whoever reads a long row would wait for memory at each cache line in turn.
void prefetch_row(const TupleTableSlot& slot) {
    if (TTS_IS_BUFFERTUPLE(&slot)) {
        const HeapTupleData& row = *reinterpret_cast<const HeapTupleTableSlot&>(slot).tuple;
        for (size_t offset = kCacheLineBytes; offset < row.t_len; offset += kCacheLineBytes) {
            __builtin_prefetch(reinterpret_cast<const char*>(row.t_data) + offset);
        }
    }
}

// A page is filled from its end, so the next row of a scan often lies just before this one. The processor
// does not foresee that.
void prefetch_next_row(const TupleTableSlot& slot) {
    if (TTS_IS_BUFFERTUPLE(&slot)) {
        const HeapTupleData& row = *reinterpret_cast<const HeapTupleTableSlot&>(slot).tuple;
        for (size_t offset = kCacheLineBytes; offset <= row.t_len + kCacheLineBytes;
             offset += kCacheLineBytes) {
            __builtin_prefetch(reinterpret_cast<const char*>(row.t_data) - offset);
        }
    }
}

// The heap's fetch keeps a page pinned, and looks for no buffer if that is the right one.
void turn_to_page(IndexFetchTableData* fetch, BlockNumber page) {
    if (fetch->rel->rd_tableam != GetHeapamTableAmRoutine()) {
        return;
    }
    Buffer& pinned = reinterpret_cast<IndexFetchHeapData*>(fetch)->xs_cbuf;
    if (!BufferIsValid(pinned) || BufferGetBlockNumber(pinned) != page) {
        table_index_fetch_reset(fetch);
        pinned = pin_page(fetch->rel, page);
        heap_page_prune_opt(fetch->rel, pinned);
    }
}

[[noreturn]] void fail_on_meddling_trigger(const char* table) {
    throw Error(sqlstate::kBadTrigger,
                concat("a trigger on table ", in_quotes(table), " skipped or changed a row"),
                "The posting index and the events would no longer match the tables.",
                "A trigger can refuse a write by raising an error.");
}

}  // namespace

OpenRelation::OpenRelation(const TableName& name, LOCKMODE lock, MemoryContext context)
    : name_(name),
      context_(context),
      relation_(name.table.open(lock)),
      columns_(name.columns_in(relation_)),
      scratch_(context) {}

Relation OpenRelation::index(int number) {
    if (indexes_[number] == nullptr) {
        indexes_[number] = name_.indexes[number].open(AccessShareLock);
    }
    return indexes_[number];
}

OpenRelation::Scan& OpenRelation::start_scan(const Where& where, bool with_entries) {
    const auto idle = std::ranges::find_if(scans_, [&](const std::unique_ptr<Scan>& scan) {
        return !scan->busy && scan->index == where.index_ && scan->count == where.count_ &&
               scan->with_entries == with_entries;
    });
    Scan& scan =
        idle != scans_.end()
            ? **idle
            : *scans_.emplace_back(std::make_unique<Scan>(Scan{where.index_, where.count_, with_entries}));
    scan.busy = true;
    Relation btree = index(where.index_);
    for (int i = 0; i < where.count_; ++i) {
        const Where::Condition& condition = where.conditions_[i];
        ScanKeyData& key = scan.keys[i];
        if (key.sk_attno != condition.column + 1 || key.sk_strategy != condition.strategy) {
            ScanKeyEntryInitializeWithInfo(&key, 0, condition.column + 1, condition.strategy, InvalidOid,
                                           C_COLLATION_OID,
                                           comparison_for(btree, condition.column, condition.strategy), 0);
        }
        key.sk_argument = Int64GetDatum(condition.number);
        if (condition.is_text) {
            std::string& varlena = scan.varlenas[i].assign(VARHDRSZ, '\0').append(condition.text);
            SET_VARSIZE(varlena.data(), varlena.size());
            key.sk_argument = PointerGetDatum(varlena.data());
        }
    }
    call([&] {
        Snapshot snapshot = where.snapshot();
        if (scan.description == nullptr) {
            // The caller may be in a context that is reset before the scan's next use.
            MemoryContext outer = MemoryContextSwitchTo(context_);
            scan.slot = table_slot_create(relation_, nullptr);
            scan.description = begin_index_scan(relation_, btree, snapshot, where.count_);
            scan.description->xs_want_itup = with_entries;
            MemoryContextSwitchTo(outer);
        }
        scan.description->xs_snapshot = snapshot;
        index_rescan(scan.description, scan.keys.data(), where.count_, nullptr, 0);
    });
    return scan;
}

void OpenRelation::scan(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit,
                        Screen screen) {
    if (screen || !scan_if_short(where, columns, visit)) {
        run_scan(where, columns, visit, screen);
    }
}

bool OpenRelation::scan_if_short(const Where& where, int columns,
                                 Callback<bool, const TupleTableSlot&> visit) {
    return visit_probed(where, false, columns, visit);
}

Probed OpenRelation::probe(const Where& where, std::span<ItemPointerData> rows, Screen screen) {
    ProbeHint& latest = hints_[where.index_];
    if (where.hint_ != nullptr && where.hint_->leaf != InvalidBlockNumber) {
        latest = *where.hint_;
    }
    const Probed probed = pg::probe(relation_, index(where.index_), where, latest, rows, screen);
    if (where.hint_ != nullptr) {
        *where.hint_ = latest;
    }
    return probed;
}

size_t OpenRelation::locate(const Where& where, std::span<ItemPointerData> rows, Screen screen) {
    const size_t found = probe(where, rows, screen).rows;
    Relation btree = index(where.index_);
    pgstat_count_index_tuples(btree, found);
    return found;
}

void OpenRelation::screen_entries(const Where& where, Screen screen) {
    if (!probe(where, {}, screen).complete) {
        run_scan(where, 0, {}, screen);
    }
}

bool OpenRelation::shows(ItemPointerData row, Snapshot snapshot) {
    auto stop = [](const TupleTableSlot& /*row*/) { return false; };
    return fetch(row, snapshot, 0, Callback<bool, const TupleTableSlot&>(stop)) == Fetched::Enough;
}

// The server does that as it scans.
void OpenRelation::mark_dead_entries(const Where& where) {
    auto go_on = [](const TupleTableSlot& /*row*/) { return true; };
    run_scan(where, 0, Callback<bool, const TupleTableSlot&>(go_on));
}

void OpenRelation::prefetch(ItemPointerData row) {
    prefetch_page(relation_, ItemPointerGetBlockNumberNoCheck(&row));
}

void OpenRelation::prefetch(ProbeHint hint) {
    prefetch_leaf(index(0), hint);
}

bool OpenRelation::has_entries(const Where& where, size_t wanted) {
    std::vector<ItemPointerData> rows(wanted);
    const Probed probed = probe(where, rows);
    size_t found = probed.rows;
    if (found < wanted && !probed.complete) {
        found = 0;
        auto count = [&](IndexEntry /*entry*/) { return ++found < wanted ? Verdict::Skip : Verdict::Stop; };
        run_scan(where, 0, {}, Screen(count));
    }
    return found >= wanted;
}

void OpenRelation::find(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit) {
    auto visit_one = [&](const TupleTableSlot& slot) {
        visit(slot);
        return false;
    };
    const Callback<bool, const TupleTableSlot&> once(visit_one);
    if (!visit_probed(where, true, columns, once)) {
        run_scan(where, columns, once);
    }
}

bool OpenRelation::visit_probed(const Where& where, bool only_first, int columns,
                                Callback<bool, const TupleTableSlot&> visit) {
    constexpr size_t kMostEntries = 32;
    constexpr size_t kMostEntriesForOneRow = 4;
    Snapshot snapshot = where.snapshot();
    if (snapshot->snapshot_type != SNAPSHOT_MVCC) {
        return false;
    }
    Relation btree = index(where.index_);
    std::array<ItemPointerData, kMostEntries> rows;
    const Probed probed =
        probe(where, std::span(rows).first(only_first ? kMostEntriesForOneRow : kMostEntries));
    if (!only_first && !probed.complete) {
        return false;
    }
    prefetch_rows(relation_,
                  std::span(rows).first(only_first ? std::min<size_t>(probed.rows, 1) : probed.rows));
    bool has_visited = false;
    for (const ItemPointerData row : std::span(rows).first(probed.rows)) {
        pgstat_count_index_tuples(btree, 1);
        const Fetched fetched = fetch(row, snapshot, columns, visit);
        if (fetched >= Fetched::Visited) {
            pgstat_count_heap_fetch(btree);
            has_visited = true;
        }
        if (fetched == Fetched::Enough) {
            return true;
        }
        // A scan marks the entry of a dead row, which later readers then pass over.
        if (fetched == Fetched::Dead && !has_visited) {
            return false;
        }
    }
    return probed.complete;
}

void OpenRelation::run_scan(const Where& where, int columns, Callback<bool, const TupleTableSlot&> visit,
                            Screen screen) {
    Scan& scan = start_scan(where, static_cast<bool>(screen));
    IndexScanDesc description = scan.description;
    for (bool more = true; more;) {
        bool found = false;
        if (screen) {
            check_for_interrupts();
            more = call([&] { return index_getnext_tid(description, where.direction_) != nullptr; });
            const Verdict verdict =
                more ? screen({description->xs_itup, description->xs_itupdesc, description->xs_heaptid})
                     : Verdict::Stop;
            more = verdict != Verdict::Stop;
            found =
                verdict == Verdict::Fetch && call([&] { return index_fetch_heap(description, scan.slot); });
        } else {
            found = more = call([&] {
                CHECK_FOR_INTERRUPTS();
                return index_getnext_slot(description, where.direction_, scan.slot);
            });
        }
        if (found) {
            prefetch_row(*scan.slot);
            prefetch_next_row(*scan.slot);
            call([&] { slot_getsomeattrs(scan.slot, columns > 0 ? columns_.needed[columns - 1] : 0); });
            more = visit(*scan.slot);
        }
    }
    scan.busy = false;
}

Fetched OpenRelation::fetch(ItemPointerData row, int columns, Callback<bool, const TupleTableSlot&> visit) {
    if (!ItemPointerIsValid(&row) ||
        !call([&] { return has_page(relation_, ItemPointerGetBlockNumber(&row)); })) {
        return Fetched::Invisible;
    }
    const Fetched fetched = fetch(row, GetActiveSnapshot(), columns, visit);
    if (fetched >= Fetched::Visited) {
        pgstat_count_heap_fetch(relation_);
    }
    return fetched;
}

Fetched OpenRelation::fetch(ItemPointerData row, Snapshot snapshot, int columns,
                            Callback<bool, const TupleTableSlot&> visit) {
    const auto idle = std::ranges::find(fetchers_, false, &Fetcher::busy);
    Fetcher& fetcher = idle != fetchers_.end() ? *idle : fetchers_.emplace_front();
    bool dead = false;
    const bool found = call([&] {
        if (fetcher.slot == nullptr) {
            MemoryContext outer = MemoryContextSwitchTo(context_);
            fetcher.slot = table_slot_create(relation_, nullptr);
            fetcher.description = table_index_fetch_begin(relation_);
            MemoryContextSwitchTo(outer);
        }
        turn_to_page(fetcher.description, ItemPointerGetBlockNumber(&row));
        bool again = false;
        if (!table_index_fetch_tuple(fetcher.description, &row, snapshot, fetcher.slot, &again, &dead)) {
            return false;
        }
        prefetch_row(*fetcher.slot);
        slot_getsomeattrs(fetcher.slot, columns > 0 ? columns_.needed[columns - 1] : 0);
        return true;
    });
    if (!found) {
        return dead && !TransactionStartedDuringRecovery() ? Fetched::Dead : Fetched::Invisible;
    }
    fetcher.busy = true;
    const bool wants_more = visit(*fetcher.slot);
    fetcher.busy = false;
    return wants_more ? Fetched::Visited : Fetched::Enough;
}

void OpenRelation::fetch_last_update(int columns, Callback<bool, const TupleTableSlot&> visit) {
    if (TransactionIdIsValid(name_.last_updater) && name_.last_updater == GetTopTransactionIdIfAny()) {
        auto visit_if_own = [&](const TupleTableSlot& slot) {
            return TransactionIdIsCurrentTransactionId(writer_of(slot)) && visit(slot);
        };
        fetch_version(name_.last_update, columns, Callback<bool, const TupleTableSlot&>(visit_if_own));
    }
}

void OpenRelation::fetch_version(ItemPointerData row, int columns,
                                 Callback<bool, const TupleTableSlot&> visit) {
    prepare_to_write();
    const bool found = call([&] {
        if (!has_page(relation_, ItemPointerGetBlockNumber(&row)) ||
            !table_tuple_fetch_row_version(relation_, &row, GetActiveSnapshot(), old_row_)) {
            return false;
        }
        slot_getsomeattrs(old_row_, columns_.needed[columns - 1]);
        return true;
    });
    if (found) {
        visit(*old_row_);
    }
    call([&] { ExecClearTuple(old_row_); });
}

// The slot must be empty.
OpenRelation::RowValues OpenRelation::fill_slot(TupleTableSlot* slot, Fill fill) {
    if (!columns_.covers_table) {
        name_.fail_on_alteration();
    }
    RowValues values;
    fill(std::span(values).first(columns_.count));
    std::fill_n(slot->tts_isnull, slot->tts_tupleDescriptor->natts, true);
    for (int column = 0; column < columns_.count; ++column) {
        slot->tts_values[columns_.attributes[column]] = values[column].value;
        slot->tts_isnull[columns_.attributes[column]] = values[column].isnull;
    }
    ExecStoreVirtualTuple(slot);
    return values;
}

bool OpenRelation::was_stored_as(TupleTableSlot* slot, const RowValues& values) {
    return ItemPointerIsValid(&slot->tts_tid) && call([&] {
               slot_getallattrs(slot);
               for (int column = 0; column < columns_.count; ++column) {
                   const int stored = columns_.attributes[column];
                   const auto* attribute = TupleDescAttr(slot->tts_tupleDescriptor, stored);
                   const auto [value, null] = values[column];
                   if (null != slot->tts_isnull[stored] ||
                       (!null && !datum_image_eq(value, slot->tts_values[stored], attribute->attbyval,
                                                 attribute->attlen))) {
                       return false;
                   }
               }
               return true;
           });
}

void OpenRelation::prepare_to_write() {
    if (executor_ != nullptr) {
        return;
    }
    call([&] {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        executor_ = CreateExecutorState();
        MemoryContextSwitchTo(executor_->es_query_cxt);
        target_ = makeNode(ResultRelInfo);
        InitResultRelInfo(target_, relation_, 0, nullptr, 0);
        ExecOpenIndices(target_, false);
        new_row_ = table_slot_create(relation_, &executor_->es_tupleTable);
        old_row_ = table_slot_create(relation_, &executor_->es_tupleTable);
        MemoryContextSwitchTo(outer);
    });
}

template <typename Write>
void OpenRelation::write(Write body) {
    call([&] {
        executor_->es_output_cid = GetCurrentCommandId(true);
        executor_->es_snapshot = GetActiveSnapshot();
        if (!has_triggers()) {
            body(nullptr);
        } else {
            MemoryContext outer = MemoryContextSwitchTo(executor_->es_query_cxt);
            EPQState recheck;
            init_row_recheck(&recheck, executor_);
            AfterTriggerBeginQuery();
            body(&recheck);
            AfterTriggerEndQuery(executor_);
            EvalPlanQualEnd(&recheck);
            MemoryContextSwitchTo(outer);
        }
        ResetPerTupleExprContext(executor_);
    });
}

template <typename Write>
ItemPointerData OpenRelation::write_new_row(Fill fill, Write body) {
    prepare_to_write();
    scratch_.run([&] {
        call([&] { ExecClearTuple(new_row_); });
        const RowValues values = fill_slot(new_row_, fill);
        write(body);
        if (has_triggers() && !was_stored_as(new_row_, values)) {
            fail_on_meddling_trigger(name_.table.name());
        }
    });
    return new_row_->tts_tid;
}

ItemPointerData OpenRelation::insert(Fill fill) {
    return write_new_row(fill, [&](EPQState*) { ExecSimpleRelationInsert(target_, executor_, new_row_); });
}

void OpenRelation::insert_many(std::span<ItemPointerData> places, Fill fill) {
    prepare_to_write();
    if (has_triggers()) {
        std::ranges::generate(places, [&] { return insert(fill); });
        return;
    }
    const size_t count = places.size();
    while (batch_.size() < count) {
        batch_.push_back(call([&] {
            MemoryContext outer = MemoryContextSwitchTo(executor_->es_query_cxt);
            TupleTableSlot* slot = table_slot_create(relation_, &executor_->es_tupleTable);
            MemoryContextSwitchTo(outer);
            return slot;
        }));
    }
    const auto slots = std::span(batch_).first(count);
    call([&] { std::ranges::for_each(slots, ExecClearTuple); });
    scratch_.run([&] {
        for (TupleTableSlot* slot : slots) {
            fill_slot(slot, fill);
        }
        write([&](EPQState*) {
            for (TupleTableSlot* slot : slots) {
                ExecConstraints(target_, slot, executor_);
            }
            table_multi_insert(relation_, slots.data(), static_cast<int>(count), executor_->es_output_cid, 0,
                               nullptr);
            for (TupleTableSlot* slot : slots) {
                insert_index_entries(target_, slot, executor_);
            }
        });
    });
    std::ranges::transform(slots, places.begin(), &TupleTableSlot::tts_tid);
}

bool OpenRelation::has_triggers() const {
    return relation_->trigdesc != nullptr;
}

bool OpenRelation::postpone_index(int number) {
    prepare_to_write();
    const std::span indexes(target_->ri_IndexRelationDescs, target_->ri_NumIndices);
    const auto found = std::ranges::find(indexes, index(number));
    if (has_triggers() || found == indexes.end()) {
        return false;
    }
    postponed_ = static_cast<int>(found - indexes.begin());
    target_->ri_IndexRelationInfo[postponed_]->ii_ReadyForInserts = false;
    return true;
}

void OpenRelation::add_postponed_entry(ItemPointerData row, Fill fill) {
    IndexInfo* description = target_->ri_IndexRelationInfo[postponed_];
    scratch_.run([&] {
        std::array<NullableDatum, INDEX_MAX_KEYS> entry;
        fill(std::span(entry).first(description->ii_NumIndexAttrs));
        call([&] {
            CHECK_FOR_INTERRUPTS();
            std::array<Datum, INDEX_MAX_KEYS> values;
            std::array<bool, INDEX_MAX_KEYS> nulls;
            for (int column = 0; column < description->ii_NumIndexAttrs; ++column) {
                values[column] = entry[column].value;
                nulls[column] = entry[column].isnull;
            }
            index_insert(target_->ri_IndexRelationDescs[postponed_], values.data(), nulls.data(), &row,
                         relation_, UNIQUE_CHECK_YES, false, description);
        });
    });
}

void OpenRelation::resume_index() {
    target_->ri_IndexRelationInfo[std::exchange(postponed_, -1)]->ii_ReadyForInserts = true;
}

ItemPointerData OpenRelation::update(ItemPointerData row, Fill fill) {
    name_.last_update = write_new_row(fill, [&](EPQState* recheck) {
        old_row_->tts_tid = row;
        ExecSimpleRelationUpdate(target_, executor_, recheck, old_row_, new_row_);
    });
    name_.last_updater = GetTopTransactionIdIfAny();
    return name_.last_update;
}

void OpenRelation::erase(ItemPointerData row) {
    prepare_to_write();
    old_row_->tts_tid = row;
    write([&](EPQState* recheck) { ExecSimpleRelationDelete(target_, executor_, recheck, old_row_); });
    if (has_triggers() && version_of(row) != Version::Changed) {
        fail_on_meddling_trigger(name_.table.name());
    }
}

Version OpenRelation::version_of(ItemPointerData row) {
    return call([&] {
        SnapshotData dirty{};
        InitDirtySnapshot(dirty);
        TupleTableSlot* slot = table_slot_create(relation_, nullptr);
        Version version = Version::Changed;
        if (table_tuple_fetch_row_version(relation_, &row, &dirty, slot) &&
            !TransactionIdIsValid(dirty.xmax)) {
            version = TransactionIdIsCurrentTransactionId(writer_of(*slot)) ? Version::Own : Version::Settled;
        }
        ExecDropSingleTupleTableSlot(slot);
        return version;
    });
}

Locked OpenRelation::lock(ItemPointerData row, Snapshot snapshot, LockTupleMode mode, LockWaitPolicy wait,
                          bool follow) {
    prepare_to_write();
    TM_FailureData failure{};
    // A key-share lock passes a plain update, and must still meet what was done to the later versions.
    const uint8 flags =
        TUPLE_LOCK_FLAG_LOCK_UPDATE_IN_PROGRESS | (follow ? TUPLE_LOCK_FLAG_FIND_LAST_VERSION : 0);
    const TM_Result result = call([&] {
        const TM_Result outcome = table_tuple_lock(relation_, &row, snapshot, old_row_,
                                                   GetCurrentCommandId(true), mode, wait, flags, &failure);
        ExecClearTuple(old_row_);
        return outcome;
    });
    switch (result) {
        case TM_Ok:
            return failure.traversed ? Locked::Newer : Locked::Yes;
        case TM_WouldBlock:
            return Locked::Busy;
        case TM_Updated:
        case TM_Deleted:
            return Locked::Gone;
        default:
            throw Error(sqlstate::kInternal,
                        concat("could not lock a row of ", in_quotes(name_.table.name())));
    }
}

void OpenRelation::close() {
    call([&] {
        for (const std::unique_ptr<Scan>& scan : scans_) {
            index_endscan(scan->description);
            ExecDropSingleTupleTableSlot(scan->slot);
        }
        for (const Fetcher& fetcher : fetchers_) {
            ExecDropSingleTupleTableSlot(fetcher.slot);
            table_index_fetch_end(fetcher.description);
        }
        if (executor_ != nullptr) {
            ExecCloseIndices(target_);
            ExecCloseResultRelations(executor_);
            ExecResetTupleTable(executor_->es_tupleTable, false);
            FreeExecutorState(executor_);
        }
        for (Relation btree : indexes_) {
            if (btree != nullptr) {
                index_close(btree, NoLock);
            }
        }
        table_close(relation_, NoLock);
    });
    scratch_.close();
}

}  // namespace tagging::pg
