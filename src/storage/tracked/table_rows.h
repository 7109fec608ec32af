// The rows of a tracked table. They are read through the access methods, so no privilege or policy applies.
#pragma once

#include <functional>

#include "core/index/lists.h"
#include "storage/tracked/mapping.h"

extern "C" {
#include <executor/tuptable.h>
}

namespace tagging {

struct ItemName {
    std::string tenant;
    std::string item;

    bool operator==(const ItemName&) const = default;
};

// Where one version of a row is.
struct RowPlace {
    Oid relation = InvalidOid;  // the table or one of its partitions
    ItemPointerData tuple = {};
};

// Its values are in the slot, or in the current memory context.
class TableRow {
  public:
    TableRow(const Mapping& mapping, Oid relation, TupleTableSlot* slot)
        : mapping_(mapping), attributes_(mapping.attributes_in(relation)), relation_(relation), slot_(slot) {}

    [[nodiscard]] TableRow as_mapped_by(const Mapping& other) const { return {other, relation_, slot_}; }

    [[nodiscard]] RowPlace place() const { return {relation_, slot_->tts_tid}; }
    [[nodiscard]] NullableDatum value(size_t column) const;

    // Of the key, the tenant or the scope.
    [[nodiscard]] std::optional<std::string> text(ColumnRole role) const;

    // None if the key or the tenant is NULL, or the key has a colon.
    [[nodiscard]] std::optional<ItemName> name() const;

    // A time with no zone is taken as UTC, so that no setting changes it.
    [[nodiscard]] std::optional<Microseconds> created_at() const;

    // It compares stored bytes, and so may include a column that is only stored in another way.
    [[nodiscard]] ColumnSet columns_unlike(const TableRow& other) const;

  private:
    const Mapping& mapping_;
    const std::vector<int16_t>& attributes_;
    Oid relation_;
    TupleTableSlot* slot_;
};

// A table, and its partitions at every level.
std::vector<Oid> table_and_partitions(Oid table, LOCKMODE lock);

class TableRows {
  public:
    // A writer sees what is committed now and what it has written itself, at any isolation level.
    enum class Sight : uint8_t { Latest, ActiveSnapshot };

    using Visit = std::function<void(const TableRow&)>;

    TableRows(const Mapping& mapping, Sight sight) : mapping_(mapping), sight_(sight) {}

    // Of the table, or of one of its partitions. What `visit` allocates in server memory is freed after each
    // row.
    void scan(Oid relation, const Visit& visit);

    // Returns false if that version has been replaced or deleted.
    bool fetch(RowPlace place, const Visit& visit);

    // The rows that are an item. More than one breaks the rule that keys are unique.
    std::vector<RowPlace> find(std::string_view tenant, std::string_view item);

    // Must be called unless an exception is on its way.
    void close();

  private:
    struct Open {
        Relation relation;
        TupleTableSlot* slot;
    };

    Open open(Oid relation);
    Snapshot take_snapshot() const;
    void find_in(Open leaf, const ItemName& name, std::vector<RowPlace>& found);

    const Mapping& mapping_;
    Sight sight_;
    MemoryContext context_ = CurrentMemoryContext;
    pg::Scratch scratch_;
    std::unordered_map<Oid, Open> open_;
};

// The columns of each unique index that covers all rows. The primary key comes first, if there is one.
struct UniqueKey {
    Oid index;
    bool is_primary;
    std::vector<std::string> columns;
};
std::vector<UniqueKey> unique_keys_of(Oid table);

}  // namespace tagging
