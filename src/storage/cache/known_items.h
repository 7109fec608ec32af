// The rows of items that were read lately. First pages are asked for again and again.
#pragma once

#include "core/base/lru_map.h"
#include "storage/tables/tables.h"

namespace tagging {

struct KnownItems {
    struct KnownItem : Item {
        bool has_taggings = false;

        [[nodiscard]] size_t bytes() const {
            return heap_bytes(key) + heap_bytes(scope) + heap_bytes(packed_taggings);
        }
    };

    // It may be out of date, which the item's own key then shows.
    struct KnownKey {
        ItemNumber number;

        [[nodiscard]] static size_t bytes() { return 0; }
    };

    LruMap<ItemNumber, KnownItem> by_number;
    LruMap<std::string, KnownKey> by_key;
};

class ItemReader {
  public:
    ItemReader(pg::Store& store, TenantId tenant, KnownItems& known)
        : store_(store), tenant_(tenant), known_(known) {}

    // These two are for a number that the posting index has given.
    ItemHead head(ItemNumber number);
    Item item(ItemNumber number);

    std::optional<Item> find(std::string_view key);

    // For a caller that reads rows itself. What known() returns is valid until another item is read.
    const ItemHead* known(ItemNumber number);
    void remember(const ItemHead& item);

  private:
    bool keep(const ItemHead& item, const std::string* taggings);

    pg::Store& store_;
    TenantId tenant_;
    KnownItems& known_;
    int remembered_ = 0;
};

}  // namespace tagging
