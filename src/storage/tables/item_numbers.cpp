#include "storage/tables/item_numbers.h"

namespace tagging {

// In this order, because an item leaves the one table only after its number has come to the other.
ItemNumber next_item_number(pg::Store& store, TenantId tenant) {
    const ItemNumber after_items = next_number<ItemHead>(store, tenant);
    return std::max(after_items, next_number<DeletedNumber>(store, tenant));
}

void erase_item(pg::Store& store, const ItemHead& item) {
    store.erase(item);
    // Whoever deletes a later item will keep a higher number.
    if (store.find<ItemHead>(pg::Where().is(item.tenant).after(item.number))) {
        return;
    }
    DeletedNumber kept{{}, item.tenant, item.number};
    store.insert(kept);
    store.scan<DeletedNumber>(pg::Where().is(item.tenant).before(item.number),
                              [&](const DeletedNumber& lower) {
                                  if (store.try_to_lock(lower)) {
                                      store.erase(lower);
                                  }
                              });
}

}  // namespace tagging
