// Inserting many new items, a batch at a time.
#pragma once

#include "pg/sorter.h"
#include "storage/tables/items.h"

namespace tagging {

class ItemLoader {
  public:
    // If this call created the tenant, the keys are indexed last and in order, which is far quicker.
    ItemLoader(pg::Store& store, TenantId tenant, bool is_new_tenant, pg::Sorter sorter);

    // Others wait to create items in the tenant while `fill` runs. Only it may use the functions below.
    void insert_batch(const std::function<void()>& fill);

    bool is_taken(std::string_view key);
    [[nodiscard]] ItemNumber next_number() const {
        return first_in_batch_ + static_cast<ItemNumber>(batch_.size());
    }
    // Whether the next item, if it is created at that time, leaves the numbers in the order of age.
    [[nodiscard]] bool is_in_sequence(Microseconds time) const { return time >= latest_ && time <= now_; }
    [[nodiscard]] Microseconds now() const { return now_; }
    void add(Item item);

    void finish();

  private:
    pg::Store& store_;
    TenantId tenant_;
    bool keys_come_last_;
    pg::Sorter keys_;
    ItemNumber inserted_ = 0;
    ItemNumber first_in_batch_ = 0;
    ItemNumber last_in_batch_ = 0;
    Microseconds latest_ = INT64_MIN;
    Microseconds now_ = 0;
    std::vector<Item> batch_;
};

}  // namespace tagging
