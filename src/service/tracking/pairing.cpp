#include "service/tracking/pairing.h"

namespace tagging {

void Pairing::add_row(const ItemName& name, RowPlace place) {
    sorter_.add(key_in_tenant(name.tenant, name.item), {reinterpret_cast<const char*>(&place), sizeof place});
}

void Pairing::add_items(pg::Store& store, const Mapping& mapping, std::optional<std::string_view> only) {
    only = mapping.tenant ? std::optional<std::string_view>(*mapping.tenant) : only;
    tagging::for_each_tenant(
        store, only ? std::optional(pg::Texts{only}) : std::nullopt, [&](const Tenant& tenant) {
            ItemTable(store, tenant.id).for_each_of_type(mapping.item_type, [&](const ItemHead& item) {
                if (mapping.key_in(item.key)) {
                    sorter_.add(key_in_tenant(tenant.name, item.key), {});
                }
            });
        });
}

void Pairing::for_each_tenant(const std::function<void(const std::string&, const Next&)>& take) {
    Pair pair;
    for_each_tenant_in(sorter_, [&](const std::string& tenant) {
        take(tenant, [&]() -> const Pair* {
            if (!is_at_tenant(sorter_, tenant)) {
                return nullptr;
            }
            pg::check_for_interrupts();
            const auto item_at_hand = [&] { return sorter_.current().key.substr(tenant.size() + 1); };
            pair.item = item_at_hand();
            pair.rows.clear();
            pair.has_item = false;
            for (; is_at_tenant(sorter_, tenant) && item_at_hand() == pair.item; sorter_.advance()) {
                if (const std::string_view place = sorter_.current().value; place.empty()) {
                    pair.has_item = true;
                } else {
                    std::memcpy(&pair.rows.emplace_back(), place.data(), sizeof(RowPlace));
                }
            }
            return &pair;
        });
    });
    sorter_.close();
}

}  // namespace tagging
