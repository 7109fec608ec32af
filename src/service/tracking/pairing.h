// Pairs a tracked table's rows with its items, by tenant and key.
#pragma once

#include "service/tracking/row_change.h"

namespace tagging {

class Pairing {
  public:
    void add_row(const ItemName& name, RowPlace place);

    // Those that the store shows, of all the mapping's tenants or of one.
    void add_items(pg::Store& store, const Mapping& mapping, std::optional<std::string_view> only = {});

    struct Pair {
        std::string item;
        std::vector<RowPlace> rows;
        bool has_item = false;
    };

    // `take` is given each tenant, and must call `next` until that returns null. Once only.
    using Next = std::function<const Pair*()>;
    void for_each_tenant(const std::function<void(const std::string& tenant, const Next& next)>& take);

  private:
    pg::Sorter sorter_ = make_tracking_sorter();
};

}  // namespace tagging
