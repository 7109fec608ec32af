#include "storage/tables/item_loader.h"

extern "C" {
#include <utils/timestamp.h>
}

namespace tagging {
namespace {

// An entry of the index on items' keys.
struct ItemKey : pg::Stored {
    static constexpr const pg::TableName& kTable = ItemHead::kTable;

    TenantId tenant = 0;
    std::string_view key;
    ItemNumber number = 0;

    auto fields() { return std::tie(tenant, key, number); }
};

struct InsertedRow {
    ItemNumber number;
    ItemPointerData place;
};

}  // namespace

// No other session reaches a new tenant. But a trigger may have given it items while its tags were made, and
// one on the outbox would run between the inserts.
ItemLoader::ItemLoader(pg::Store& store, TenantId tenant, bool is_new_tenant, pg::Sorter sorter)
    : store_(store),
      tenant_(tenant),
      keys_come_last_(is_new_tenant && store.highest_number<Item>(tenant) == 0 &&
                      !store.relation<OutboxRow>().has_triggers() &&
                      store.relation<Item>().postpone_index(Item::kByKey)),
      keys_(std::move(sorter)) {}

void ItemLoader::insert_batch(const std::function<void()>& fill) {
    store_.in_turn<Item>(tenant_, [&] {
        first_in_batch_ = keys_come_last_ ? inserted_ + 1 : next_item_number(store_, tenant_);
        now_ = GetCurrentTimestamp();
        if (first_in_batch_ != last_in_batch_ + 1) {
            latest_ = earliest_in_sequence(store_, tenant_, first_in_batch_);
        }
        fill();
        last_in_batch_ = next_number() - 1;
        const std::vector<ItemPointerData> places = store_.insert_all(batch_);
        for (size_t i = 0; i < batch_.size() && keys_come_last_; ++i) {
            const InsertedRow row{batch_[i].number, places[i]};
            keys_.add(batch_[i].key, {reinterpret_cast<const char*>(&row), sizeof row});
        }
        inserted_ += static_cast<ItemNumber>(batch_.size());
        batch_.clear();
    });
    store_.refresh();
}

void ItemLoader::add(Item item) {
    latest_ = item.backdated ? latest_ : item.created_at;
    batch_.push_back(std::move(item));
}

bool ItemLoader::is_taken(std::string_view key) {
    // Numbers are dense, so this tells that the tenant has no items but ours.
    const bool alone = first_in_batch_ == inserted_ + 1;
    return !alone && store_.is_taken<Item>(pg::Where(Item::kByKey).is(tenant_, key));
}

void ItemLoader::finish() {
    if (!keys_come_last_) {
        return;
    }
    for (keys_.rewind(); !keys_.done(); keys_.advance()) {
        InsertedRow row{};
        std::memcpy(&row, keys_.current().value.data(), sizeof row);
        ItemKey entry{{row.place}, tenant_, keys_.current().key, row.number};
        store_.add_postponed_entry(entry);
    }
    keys_.close();
    store_.relation<Item>().resume_index();
}

}  // namespace tagging
