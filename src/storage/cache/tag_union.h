// The items that carry any of many tags, as a wide prefix, a list or an implied tag asks for them page after
// page.
#pragma once

#include "core/index/item_list.h"

namespace tagging {

struct TagUnion {
    std::vector<TagId> tags;  // sorted
    ItemList items = {};
    size_t blocks_tested = 0;  // for lack of `items`

    [[nodiscard]] bool has_any_of(std::span<const TagId> others) const {
        return std::ranges::any_of(others, [&](TagId tag) { return std::ranges::binary_search(tags, tag); });
    }
    [[nodiscard]] size_t bytes() const { return tags.capacity() * sizeof(TagId) + items.bytes(); }
};

}  // namespace tagging
