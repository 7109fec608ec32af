// Ranking tags by their latest use on items that are seen and not restricted.
#pragma once

#include "service/access/visibility.h"
#include "service/read/ranking.h"

namespace tagging {

// `candidates` are sorted roots. `count` gives a root's count, or none to leave it out. Tags used at the same
// time go by the newer item and then by slug, and unused ones come last.
std::vector<CountedTag> latest_tags(Visibility& visibility, const std::vector<TagId>& candidates,
                                    size_t limit,
                                    const std::function<std::optional<int64_t>(TagId root)>& count);

}  // namespace tagging
