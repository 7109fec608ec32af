// Reads, where they lie, the stored fragments that hold the tags of some items of one chunk.
#pragma once

#include <functional>

#include "core/index/forward_fragment.h"
#include "storage/tables/tables.h"

namespace tagging {

// Where blocks were met before, which spares a descent of the index for an item on its own.
struct ForwardPlaces {
    struct Place {
        // The items between these two have their tags in no other block.
        ItemNumber after;
        ItemNumber before;
        int32_t checksum;  // tells whether the block is still the same
        ItemPointerData row;
    };

    std::vector<Place> places;  // in order, and apart

    [[nodiscard]] size_t bytes() const { return places.capacity() * sizeof(Place); }
};

// The items ascend, and there are some. Each fragment is visited once, in order, and a few that hold none of
// them may be too.
void read_forward_fragments(pg::Store& store, TenantId tenant, std::span<const ItemNumber> items,
                            ForwardPlaces& known, const std::function<void(const ForwardFragment&)>& visit);

}  // namespace tagging
