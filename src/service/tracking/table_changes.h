// What one statement has done to a tracked table's rows, collected in bounded memory and then written.
//
// All removals come first. So two rows can swap keys, and a new row never inherits an old one's item.
#pragma once

#include "service/tracking/row_change.h"

namespace tagging {

class TableChanges {
  public:
    // The current memory context must outlive it.
    explicit TableChanges(SharedMapping mapping) : mapping_(std::move(mapping)) {}

    [[nodiscard]] const Mapping& mapping() const { return *mapping_; }

    // New items are numbered by age, and then in the order added. `carried` is a packed CarriedItem, or
    // empty.
    void insert(const TableRow& row, std::string_view carried = {});
    // The same for rows that a scan finds, whose order is by age and then by key.
    void load(const TableRow& row, RowChange::Kind kind, const std::optional<ItemName>& old_name = {});

    // With a new name, the item moves there.
    void update(const std::optional<ItemName>& old_name, const TableRow& row, ColumnSet columns);
    void remove(const std::optional<ItemName>& name);

    // Whether to look for a row with the key of each item that it removes. It otherwise decides itself.
    void check_removals(bool check) { checks_removals_ = check; }

    // Has write() leave there, as a packed CarriedItem, the last item that it removes.
    void save_removed_item(std::string* carried) { removed_item_ = carried; }

    // Once only.
    void write(Hold hold = Hold::Write, std::span<const std::string> fields_to_unset = {});

  private:
    std::string next_in_order();
    void add(const std::optional<ItemName>& old_name, const TableRow& row, RowChange change,
             std::string_view order);
    void add(std::string_view key, const RowChange& change);
    void write_removals(const std::string& tenant, Hold hold, TableChanges& later);

    SharedMapping mapping_;
    pg::Sorter removals_ = make_tracking_sorter();  // an item, and where it goes if it moves
    pg::Sorter changes_ = make_tracking_sorter();
    uint64_t count_ = 0;
    std::string packed_;
    std::optional<bool> checks_removals_;
    std::string* removed_item_ = nullptr;
};

// For the end of a transaction.
void forget_taken_keys();

}  // namespace tagging
