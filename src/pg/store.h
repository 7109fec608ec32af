// Our tables as one call sees them, with rows as structs.
//
// A row struct derives from Stored, names its table and columns in kTable, and ties its fields in that
// order. It may leave out the last columns if it is only read.
#pragma once

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "pg/relation.h"

namespace tagging::pg {

struct Stored {
    ItemPointerData place = {};
    TransactionId written_by = InvalidTransactionId;  // tells a row from a restored copy of it
};

enum class Access : uint8_t { Read, Write };

class Store {
  public:
    // A reader keeps the calling statement's snapshot. A writer takes its own, as an SQL statement would.
    explicit Store(Access access);
    Store(const Store&) = delete;

    // Must be called unless an exception is on its way.
    void close();

    // Lets what follows see what was written so far.
    void advance();

    // The same and, unless the transaction has one snapshot throughout, what others have committed.
    void refresh();

    // The same, whatever the isolation level.
    void see_latest();

    // From now on, `watcher` is told of each row version that this store has just written or deleted.
    using Watcher = std::function<void(const OpenRelation&, ItemPointerData)>;
    void watch_writes(Watcher watcher) { watcher_ = std::move(watcher); }

    // `visit` takes a Row, and may return false to stop.
    template <typename Row, typename Visit>
    void scan(const Where& where, Visit visit) {
        auto read = reader_for<Row>(visit);
        relation<Row>().scan(where, kColumns<Row>, Callback<bool, const TupleTableSlot&>(read));
    }

    // The same, reading only the rows whose index entries `screen` lets through.
    template <typename Row, typename Test, typename Visit>
    void scan(const Where& where, Test screen, Visit visit) {
        auto read = reader_for<Row>(visit);
        relation<Row>().scan(where, kColumns<Row>, Callback<bool, const TupleTableSlot&>(read),
                             Screen(screen));
    }

    // The same for a range of few entries, at a fraction of the cost. Otherwise it visits none and returns
    // false.
    template <typename Row, typename Visit>
    bool scan_if_short(const Where& where, Visit visit) {
        auto read = reader_for<Row>(visit);
        return relation<Row>().scan_if_short(where, kColumns<Row>,
                                             Callback<bool, const TupleTableSlot&>(read));
    }

    template <typename Row, typename Visit>
    void visit_first(const Where& where, Visit visit) {
        auto read = reader_for<Row>(visit);
        relation<Row>().find(where, kColumns<Row>, Callback<bool, const TupleTableSlot&>(read));
    }

    template <typename Row>
    std::optional<Row> find(const Where& where) {
        std::optional<Row> found;
        visit_first<Row>(where, [&](Row& row) { found = std::move(row); });
        return found;
    }

    // A search for a row that this transaction has updated many times would pass all its earlier versions.
    template <typename Row>
    std::optional<Row> last_updated() {
        std::optional<Row> found;
        auto take = [&](Row& row) { found = std::move(row); };
        auto read = reader_for<Row>(take);
        relation<Row>().fetch_last_update(kColumns<Row>, Callback<bool, const TupleTableSlot&>(read));
        return found;
    }

    // The row version at a place, if the snapshot shows it.
    template <typename Row>
    std::optional<Row> version_at(ItemPointerData place) {
        std::optional<Row> found;
        auto take = [&](Row& row) { found = std::move(row); };
        auto read = reader_for<Row>(take);
        relation<Row>().fetch_version(place, kColumns<Row>, Callback<bool, const TupleTableSlot&>(read));
        return found;
    }

    // Visits the row to which an index entry once led, if the snapshot shows one. That may now be another
    // row.
    template <typename Row, typename Visit>
    Fetched visit_at(ItemPointerData place, Visit visit) {
        auto read = reader_for<Row>(visit);
        return relation<Row>().fetch(place, kColumns<Row>, Callback<bool, const TupleTableSlot&>(read));
    }

    // As find(), but first tries a likely place. `is_wanted` tells whether the row is there.
    template <typename Row, typename Test>
    std::optional<Row> find_at(ItemPointerData likely_place, Test is_wanted, const auto& make_where) {
        std::optional<Row> found;
        visit_at<Row>(likely_place, [&](Row& row) {
            if (is_wanted(row)) {
                found.emplace(std::move(row));
            }
        });
        if (!found) {
            found = find<Row>(make_where());
        }
        return found;
    }

    // As find() for each of some keys, until `visit` returns false. It waits for memory once for many rows.
    template <typename Row, typename Key>
    void find_each(std::span<const Key> keys, const auto& where_is, const auto& has_key, const auto& visit) {
        std::array<ItemPointerData, 32> places;
        for (size_t count = 0; !keys.empty(); keys = keys.subspan(count)) {
            count = std::min(keys.size(), places.size());
            places = {};
            for (size_t i = 0; i < count; ++i) {
                relation<Row>().locate(where_is(keys[i]), {&places[i], 1});
            }
            relation<Row>().prefetch(std::span(places).first(count));
            for (size_t i = 0; i < count; ++i) {
                const Key& key = keys[i];
                if (!visit(key, find_at<Row>(
                                    places[i], [&](const Row& row) { return has_key(row, key); },
                                    [&] { return where_is(key); }))) {
                    return;
                }
            }
        }
    }

    template <typename Row>
    std::vector<Row> all(const Where& where) {
        std::vector<Row> found;
        scan<Row>(where, [&](Row& row) { found.push_back(std::move(row)); });
        return found;
    }

    // The highest number that a tenant has in its table's primary key, whether we see that row or not; or 0.
    template <typename Row>
    int64_t highest_number(int32_t tenant) {
        return highest_entry(relation<Row>(), tenant, false).number;
    }

    // The same, and whether every later snapshot of this transaction shows that row.
    struct Highest {
        int64_t number = 0;
        bool is_visible = false;
    };
    template <typename Row>
    Highest highest_entry(int32_t tenant) {
        return highest_entry(relation<Row>(), tenant, true);
    }

    template <typename Row>
    void insert(Row& row) {
        columns_for<Row>();
        auto fill = filler_for(row);
        row.place = relation<Row>().insert(OpenRelation::Fill(fill));
        note_write<Row>(row.place);
    }

    // Quicker than one at a time. Returns the rows' places.
    template <typename Row>
    std::vector<ItemPointerData> insert_all(std::vector<Row>& rows) {
        std::vector<ItemPointerData> places(rows.size());
        columns_for<Row>();
        auto next = rows.begin();
        auto fill = [&](std::span<NullableDatum> values) { filler_for (*next++)(values); };
        relation<Row>().insert_many(places, OpenRelation::Fill(fill));
        std::ranges::for_each(places, [&](ItemPointerData place) { note_write<Row>(place); });
        return places;
    }

    // For an index that the relation has postponed. The entry ties its fields as a row does.
    template <typename Entry>
    void add_postponed_entry(Entry& entry) {
        auto fill = filler_for(entry);
        relation<Entry>().add_postponed_entry(entry.place, OpenRelation::Fill(fill));
    }

    // The row must be locked, or out of other writers' reach.
    template <typename Row>
    void update(Row& row) {
        auto fill = filler_for(row);
        note_write<Row>(
            std::exchange(row.place, relation<Row>().update(row.place, OpenRelation::Fill(fill))));
        note_write<Row>(row.place);
    }

    template <typename Row>
    void erase(const Row& row) {
        relation<Row>().erase(row.place);
        note_write<Row>(row.place);
    }

    template <typename Row>
    void erase_all(const Where& where) {
        scan<Row>(where, [&](const Row& row) { erase(row); });
    }

    // Finds a row and locks its latest version, as SELECT FOR UPDATE does, 40001 included.
    template <typename Row>
    std::optional<Row> find_and_lock(const Where& where, LockTupleMode mode = LockTupleNoKeyExclusive) {
        for (;;) {
            std::optional<Row> row = find<Row>(where);
            if (!row || lock_unless_changed(relation<Row>(), row->place, mode)) {
                return row;
            }
        }
    }

    // Locks a row exclusively. Returns false if another has changed it, or holds it and `wait` says to skip.
    template <typename Row>
    bool try_to_lock(const Row& row) {
        return try_to_lock(relation<Row>(), row.place);
    }

    // Runs `insert` if no row has a unique key, and returns true. Otherwise waits for whoever is writing
    // that row and returns false, after which a look-up is worth another try. Inserters of one table and
    // tenant take turns for that instant, so `insert` may number its row with highest_number().
    template <typename Row>
    bool insert_if_absent(int32_t tenant, const Where& key, const std::function<void()>& insert) {
        return insert_if_absent(relation<Row>(), tenant, key, insert);
    }

    // Takes such a turn, for a table with no other unique key than the number.
    template <typename Row>
    void in_turn(int32_t tenant, const std::function<void()>& insert) {
        in_turn(relation<Row>(), tenant, insert);
    }

    // True if a row has a unique key, whether or not it is committed. Only for use in a turn.
    template <typename Row>
    bool is_taken(const Where& key) {
        return is_taken(relation<Row>(), key);
    }

    template <typename Row>
    OpenRelation& relation() {
        return relation(Row::kTable);
    }

  private:
    template <typename Row>
    static constexpr int kColumns = std::tuple_size_v<decltype(std::declval<Row&>().fields())>;

    // A column whose type was altered must not be taken for a pointer, or the reverse.
    template <typename Row>
    const ColumnMap& columns_for() {
        constexpr uint32_t kVarlenas = []<typename... Fields>(std::tuple<Fields&...>*) {
            uint32_t bits = 0;
            int column = 0;
            ((bits |= (kIsVarlena<Fields> ? 1U : 0U) << column++), ...);
            return bits;
        }(static_cast<decltype(std::declval<Row&>().fields())*>(nullptr));
        const ColumnMap& columns = relation<Row>().columns();
        if ((columns.varlenas & ((1U << kColumns<Row>)-1)) != kVarlenas) {
            Row::kTable.fail_on_alteration();
        }
        return columns;
    }

    template <typename Row, typename Visit>
    auto reader_for(Visit& visit) {
        return [&visit, &attributes = columns_for<Row>().attributes](const TupleTableSlot& slot) {
            Row row;
            row.place = slot.tts_tid;
            row.written_by = writer_of(slot);
            int column = 0;
            const auto read = [&]<typename Field>(Field& field) {
                const int attribute = attributes[column++];
                field = from_datum<Field>({slot.tts_values[attribute], slot.tts_isnull[attribute]});
            };
            std::apply([&](auto&... fields) { (read(fields), ...); }, row.fields());
            if constexpr (std::is_void_v<decltype(visit(row))>) {
                visit(row);
                return true;
            } else {
                return visit(row);
            }
        };
    }

    template <typename Row>
    static auto filler_for(Row& row) {
        return [&row](std::span<NullableDatum> values) {
            if (values.size() != kColumns<Row>) {
                Row::kTable.fail_on_alteration();
            }
            auto next = values.begin();
            std::apply([&](const auto&... fields) { ((*next++ = to_datum(fields)), ...); }, row.fields());
        };
    }

    template <typename Row>
    void note_write(ItemPointerData place) {
        if (watcher_) {
            watcher_(relation<Row>(), place);
        }
    }

    OpenRelation& relation(const TableName& name);
    static Highest highest_entry(OpenRelation& table, int32_t tenant, bool check_visibility);
    bool lock_unless_changed(OpenRelation& table, ItemPointerData row, LockTupleMode mode);
    bool insert_if_absent(OpenRelation& table, int32_t tenant, Where key,
                          const std::function<void()>& insert);
    static bool try_to_lock(OpenRelation& table, ItemPointerData row);
    static bool is_taken(OpenRelation& table, Where key);
    static void in_turn(OpenRelation& table, int32_t tenant, const std::function<void()>& insert);

    Access access_;
    MemoryContext context_ = CurrentMemoryContext;
    std::vector<std::unique_ptr<OpenRelation>> relations_;
    Watcher watcher_;
};

// For the end of a transaction. After a long one that used a Store, gives freed memory back to the system.
void return_free_memory();

// True under REPEATABLE READ and SERIALIZABLE.
bool snapshot_is_fixed();

[[noreturn]] void fail_on_concurrent_update();

}  // namespace tagging::pg
