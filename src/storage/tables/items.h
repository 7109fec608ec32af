// Reading the rows of a tenant's items.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

class ItemTable {
  public:
    ItemTable(pg::Store& store, TenantId tenant) : store_(store), tenant_(tenant) {}

    // For a number that the posting index has given.
    Item item(ItemNumber number);

    std::optional<Item> find(std::string_view key);

    // Of the items whose keys start with a type and a colon, sorted.
    std::vector<ItemNumber> numbers_of_type(std::string_view type);

    // Goes through the keys after a given one, in order. `screen` decides by an item's number whether its row
    // is worth reading. It may also be shown numbers that no visible item has.
    void walk_keys(std::string_view after, const std::function<pg::Verdict(ItemNumber)>& screen,
                   const std::function<bool(ItemSummary&)>& visit);

  private:
    pg::Store& store_;
    TenantId tenant_;
};

}  // namespace tagging
