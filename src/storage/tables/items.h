// The rows of a tenant's items.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

class ItemTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    // For a number that the posting index has given.
    Item item(ItemNumber number);
    // The same for rising numbers, until `visit` returns false.
    void for_each_of(std::span<const ItemNumber> numbers, const std::function<bool(const Item&)>& visit);

    // For estimates: no snapshot need show that item.
    ItemNumber highest_number() { return static_cast<ItemNumber>(store_.highest_number<ItemHead>(tenant_)); }

    std::optional<Item> find(ItemNumber number) { return store_.find<Item>(own().is(number)); }
    std::optional<Item> find(std::string_view key);
    std::optional<ItemHead> find_head(std::string_view key) {
        return store_.find<ItemHead>(own(Item::kByKey).is(key));
    }
    // One result for each key: none if it is null, unknown or a repeat.
    std::vector<std::optional<Item>> find_each(const pg::Texts& keys);

    // Those whose keys start with a type and a colon. A semicolon is the byte after that.
    void for_each_of_type(std::string_view type, const std::function<void(const ItemHead&)>& visit) {
        store_.scan<ItemHead>(own(Item::kByKey).from(concat(type, ":")).before(concat(type, ";")), visit);
    }

    // Goes through the keys after a given one, in order. `screen` decides by an item's number whether its row
    // is worth reading. It may also be shown numbers that no visible item has.
    void walk_keys(std::string_view after, const std::function<pg::Verdict(ItemNumber)>& screen,
                   const std::function<bool(ItemSummary&)>& visit);

    std::optional<Item> lock(std::string_view key);
    std::optional<Item> lock(ItemNumber number) { return store_.find_and_lock<Item>(own().is(number)); }
    // `make` is given the next number, and returns the row, if any. The result is Store::insert_if_absent's.
    bool insert_if_absent(std::string_view key, const std::function<std::optional<Item>(ItemNumber)>& make);
    // For these two the item must be locked, or the tenant held alone.
    void update(Item& item) { store_.update(item); }
    void erase(const ItemHead& item);
};

// Only for use within Store::in_turn. No number is used twice, since a cursor may name a deleted item.
ItemNumber next_item_number(pg::Store& store, TenantId tenant);

// Likewise. The earliest time that the item of that number can have without being backdated.
Microseconds earliest_in_sequence(pg::Store& store, TenantId tenant, ItemNumber next);

}  // namespace tagging
