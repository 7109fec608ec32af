// What a connection has worked out from a tenant's implications. A change to those, or to the merges, drops
// it.
#pragma once

#include <bitset>
#include <unordered_set>

#include "core/base/lru_map.h"
#include "core/index/ancestor_table.h"
#include "core/index/block.h"
#include "storage/cache/tag_union.h"

namespace tagging {

// The tags through which an item has an implied root: its members, and those of its visible descendants.
struct Family : TagUnion {
    std::vector<TagId> concealed = {};  // its other descendants

    [[nodiscard]] size_t bytes() const { return TagUnion::bytes() + concealed.capacity() * sizeof(TagId); }
};

// For each ancestor, how many unrestricted items in some scopes have it only by implication.
struct ImpliedCounts {
    std::vector<std::string> scopes;  // as in a ScopeSet
    int64_t work_left = 0;            // that reads may spend without the counts, before they are worked out
    bool at_hand = false;
    std::vector<int32_t> by_place = {};

    [[nodiscard]] size_t bytes() const;
};

// The changes to one item that the families and the counts still lack. Each is a flip.
struct ItemFlips {
    std::vector<TagId> tags;
    std::vector<std::string> scopes;
    bool restricted = false;
};

struct Implied {
    // One list of the kind Implication.
    struct Page {
        std::bitset<kTagsPerImplicationList> has_any;
        std::vector<Entry> links;
    };

    std::vector<std::unique_ptr<Page>> pages;  // by the number of the list
    size_t page_bytes = 0;
    AncestorTable ancestors;
    std::unordered_set<TagId> with_concealed_descendant;  // of the tags in `ancestors`

    // Few tags are ancestors, so counts are kept by place, from 1.
    std::vector<uint32_t> place_by_tag;
    std::vector<TagId> tag_by_place = {0};

    LruMap<Family> families;
    LruMap<ImpliedCounts> counts;

    // The next read that needs families or counts works these in, since that takes a look at the items.
    std::unordered_map<ItemNumber, ItemFlips> flips;
    std::vector<TagId> concealed_flips;
    size_t noted_flips = 0;

    [[nodiscard]] bool is_in_use() const { return !pages.empty() || counts.size() > 0; }

    // Takes note of a part of a log entry.
    void note(const Fragment& change);

    // Without the families and the counts.
    [[nodiscard]] size_t own_bytes() const;
};

}  // namespace tagging
