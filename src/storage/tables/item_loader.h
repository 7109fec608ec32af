// Inserting many new items, a batch at a time.
#pragma once

#include "pg/sorter.h"
#include "storage/tables/items.h"

namespace tagging {

class ItemLoader {
  public:
    // If this call created the tenant, the keys are indexed last and in order, which is far quicker.
    ItemLoader(pg::Store& store, TenantId tenant, bool is_new_tenant, pg::Sorter sorter);

    // Others wait to create items in the tenant while `fill` runs. Only it may use the three functions below.
    void insert_batch(const std::function<void()>& fill);

    bool is_taken(std::string_view key);
    [[nodiscard]] ItemNumber next_number() const {
        return first_in_batch_ + static_cast<ItemNumber>(batch_.size());
    }
    void add(Item item) { batch_.push_back(std::move(item)); }

    void finish();

  private:
    pg::Store& store_;
    TenantId tenant_;
    bool keys_come_last_;
    pg::Sorter keys_;
    ItemNumber inserted_ = 0;
    ItemNumber first_in_batch_ = 0;
    std::vector<Item> batch_;
};

}  // namespace tagging
