// The tags most used among a set of items.
#pragma once

#include "service/access/visibility.h"
#include "service/read/ranking.h"

namespace tagging {

class Facets {
  public:
    // The items are ones that the caller sees.
    Facets(Visibility& visibility, ItemSet items) : visibility_(visibility), items_(std::move(items)) {}

    // `left_out` is sorted.
    std::vector<CountedTag> top(const Prefix& prefix, size_t limit, const std::vector<TagId>& left_out = {});

  private:
    int64_t count_with(TagId root);

    Visibility& visibility_;
    ItemSet items_;
    std::optional<FacetCounts> counted_;
};

}  // namespace tagging
