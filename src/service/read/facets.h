// The tags most used among a query's matches.
#pragma once

#include "service/read/matches.h"
#include "service/read/ranking.h"

namespace tagging {

std::vector<CountedTag> facets(Visibility& visibility, const Filter& filter, const Prefix& prefix,
                               size_t limit);

}  // namespace tagging
