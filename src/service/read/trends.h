// What was tagged in a period. Taggings that were removed are not counted.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// After `start`, through `end`.
struct Period {
    Microseconds start = 0;
    Microseconds end = 0;
    Microseconds overrun = 0;  // taggings this long after the end count too, but add nothing to its length
};

struct Trend {
    const TagHead* tag;
    int64_t items;
    double expected;
    double score;
};

// Highest score first, ties by slug.
std::vector<Trend> trending(Visibility& visibility, Period period, Period baseline, size_t limit);

// Visits the active taggings of a period, latest first, on the items that `wanted` lets through.
using VisitTagging = std::function<void(const Item&, const Tagging& with_root_as_tag)>;
void for_each_tagging(Reader& reader, Period period, const std::function<bool(ItemNumber)>& wanted,
                      const VisitTagging& visit);

}  // namespace tagging
