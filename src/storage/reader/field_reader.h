// What a tenant's posting index can answer about the fields of its items.
#pragma once

#include "core/index/column.h"
#include "core/index/item_test.h"
#include "core/records/fields.h"
#include "storage/reader/list_reader.h"

namespace tagging {

// From `low` up to but not including `end`.
struct TextRange {
    std::string low = {};
    std::string end = "\xff";  // no text has this byte

    static TextRange starting_with(std::string_view start) {
        return {std::string(start), concat(start, "\xff")};
    }
    // No text has a NUL, so none comes between a text and this.
    static std::string next_after(std::string_view text) { return concat(text, "\x01"); }
};

// Ordered by value, then by item.
struct ValueAndItem {
    int64_t value = 0;
    int64_t item = 0;

    auto operator<=>(const ValueAndItem&) const = default;
};

// The sets and tests that it hands out live no longer than it does.
class FieldReader {
  public:
    FieldReader(ListReader& lists, TenantCache& cache) : lists_(lists), cache_(cache) {}

    // Not for created_at, which every item has.
    ItemSet items_with(FieldId field);
    ItemSet backdated_items() { return lists_.items(list_key(ListKind::Backdated)); }

    // Those whose keys start with a type and a colon.
    ItemSet items_of_type(std::string_view type);

    // Texts, and the words of a tsvector.
    ItemSet items_with_any(FieldId field, std::span<const std::string> texts);
    ItemSet items_in(FieldId field, const TextRange& range);

    // Visits each text in order, until `visit` returns false. Its items come as a span, or else as a set.
    using VisitText = std::function<bool(std::string_view, std::span<const ItemNumber>, const ItemSet&)>;
    void walk_texts(FieldId field, const TextRange& range, bool backward, const VisitText& visit);

    // Numbers. The ranges are sorted and do not overlap. If many items are in them, this gives no value, and
    // the test is the quicker way.
    std::optional<ItemSet> few_items_in(FieldId field, std::span<const ValueRange> ranges);
    ItemTest test_for(FieldId field, std::vector<ValueRange> ranges);

    std::optional<int64_t> value_of(FieldId field, ItemNumber item);

    // With the pages of some of a chunk's items.
    const Column& column(FieldId field, ChunkIndex chunk, ChunkView items);

    // Visits the items from a place on, until `visit` returns false.
    void walk_numbers(FieldId field, ValueAndItem from, bool backward, auto visit) {
        lists_.walk(list_key(ListKind::FieldOrder, field), {from.value, from.item}, backward,
                    [&](Entry entry) {
                        return visit(ValueAndItem{entry.major, entry.minor});
                    });
    }

  private:
    class ColumnTester;
    using ColumnSlot = LruMap<Column>::Slot;

    ColumnSlot& slot_for(FieldId field, ChunkIndex chunk);
    void load(FieldId field, ChunkIndex chunk, const Column::Pages& pages);

    ListReader& lists_;
    TenantCache& cache_;
    std::vector<std::vector<ColumnSlot*>> slots_;  // by field and chunk
};

}  // namespace tagging
