#include "service/read/tags_of.h"

#include <unordered_set>

namespace tagging {

void for_each_seen_item(Visibility& visibility, const pg::Texts& keys,
                        const std::function<void(const Item&)>& visit) {
    Reader& reader = visibility.reader();
    std::vector<Item> items;
    items.reserve(keys.size());
    std::vector<const ItemSummary*> heads;
    std::unordered_set<ItemNumber> distinct(keys.size());
    for (const std::optional<std::string_view>& key : keys) {
        auto item = key ? reader.items.find(*key) : std::nullopt;
        if (item && visibility.reaches(*item) && distinct.insert(item->number).second) {
            heads.push_back(&items.emplace_back(std::move(*item)));
        }
    }
    const std::vector<bool> permitted = visibility.permitted(heads);
    for (size_t i = 0; i < items.size(); ++i) {
        pg::check_for_interrupts();
        if (permitted[i]) {
            visit(items[i]);
        }
    }
}

}  // namespace tagging
