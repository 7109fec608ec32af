#include "storage/tables/items.h"

#include <algorithm>

namespace tagging {

Item ItemTable::item(ItemNumber number) {
    std::optional<Item> item = store_.find<Item>(pg::Where().is(tenant_, number));
    if (!item) {
        fail_on_corrupt_index();
    }
    return std::move(*item);
}

std::optional<Item> ItemTable::find(std::string_view key) {
    return store_.find<Item>(pg::Where(Item::kByKey).is(tenant_, key));
}

std::vector<ItemNumber> ItemTable::numbers_of_type(std::string_view type) {
    std::vector<ItemNumber> numbers;
    // A semicolon is the byte after a colon.
    store_.scan<ItemHead>(
        pg::Where(Item::kByKey).is(tenant_).from(concat(type, ":")).before(concat(type, ";")),
        [&](const ItemHead& item) { numbers.push_back(item.number); });
    std::ranges::sort(numbers);
    return numbers;
}

void ItemTable::walk_keys(std::string_view after, const std::function<pg::Verdict(ItemNumber)>& screen,
                          const std::function<bool(ItemSummary&)>& visit) {
    constexpr int kKeyInIndex = 1;
    pg::Where keys = pg::Where(Item::kByKey).is(tenant_);
    store_.scan<ItemHead>(
        after.empty() ? keys : keys.after(after),
        [&](pg::IndexEntry entry) { return screen(entry.integer_after_bytes(kKeyInIndex)); },
        [&](ItemHead& item) { return visit(item); });
}

}  // namespace tagging
