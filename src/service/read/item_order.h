// Going through a set of items by age, or by a field with ties by age.
#pragma once

#include "core/query/cursor.h"
#include "service/read/matches.h"

namespace tagging {

class ItemOrder {
  public:
    // It is given each item's place, and returns false to stop.
    using Visit = std::function<bool(Cursor)>;

    // `wanted` is about how many items `visit` will take.
    ItemOrder(Reader& reader, size_t wanted, Visit visit)
        : reader_(reader),
          fields_(reader.index.fields()),
          backdated_(fields_.backdated_items()),
          wanted_(wanted),
          visit_(std::move(visit)) {}

    // No item of the set has a value outside `range`.
    void by_age(const ItemSet& items, bool newest_first, const std::optional<Cursor>& after,
                ValueRange range = {});

    // Items on which the field is unset come last.
    void by_field(const ItemSet& items, const Field& field, bool descending,
                  const std::optional<Cursor>& after, ValueRange range);

    // For a cursor that has no time.
    Microseconds age_for(ItemNumber item);

  private:
    bool give(ItemNumber item, std::optional<Microseconds> time);
    void by_number(const ItemSet& items, bool descending, ItemNumber from);
    void give_ties(std::vector<ItemNumber>& items);
    void by_numeric_field(const ItemSet& items, FieldId field, bool descending,
                          const std::optional<Cursor>& after, ValueRange range);
    void by_text_field(const ItemSet& items, FieldId field, bool descending,
                       const std::optional<Cursor>& after);

    Reader& reader_;
    FieldReader& fields_;
    ItemSet backdated_;  // if there are none, numbers tell ages
    size_t wanted_;
    Visit visit_;
    bool stopped_ = false;
    Cursor value_;  // what the items that are being given share
};

}  // namespace tagging
