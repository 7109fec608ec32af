// Pairs of tags that a curator may want to merge, with the evidence.
#pragma once

#include "service/access/reader.h"

namespace tagging {

struct MergeCandidate {
    const TagHead* from = nullptr;
    const TagHead* into = nullptr;  // the one with more items, or else the older
    int32_t from_items = 0;
    int32_t into_items = 0;
    int32_t shared_items = 0;
    std::vector<std::string_view> reasons;

    [[nodiscard]] double overlap() const {
        return into_items > 0 ? static_cast<double>(shared_items) / into_items : 0;
    }
};

// Counts the items of every scope. The best evidence comes first.
std::vector<MergeCandidate> merge_candidates(Reader& reader, double min_overlap, int32_t min_shared);

}  // namespace tagging
