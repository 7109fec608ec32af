// Numbering a tenant's items. No number is given twice, since a cursor may still stand on a deleted item.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

// Of an item that was the newest when it was deleted.
struct DeletedNumber : pg::Stored {
    static inline const pg::TableName kTable{"deleted_numbers", "tenant_id number", {"deleted_numbers_pkey"}};

    TenantId tenant = 0;
    ItemNumber number = 0;

    auto fields() { return std::tie(tenant, number); }
};

// Only for use in a turn to insert items.
ItemNumber next_item_number(pg::Store& store, TenantId tenant);

// The item must be locked.
void erase_item(pg::Store& store, const ItemHead& item);

}  // namespace tagging
