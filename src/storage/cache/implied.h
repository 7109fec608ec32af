// What a connection has worked out from a tenant's implications. A change to those, or to the merges, drops
// it.
#pragma once

#include <bitset>
#include <unordered_set>

#include "core/base/lru_map.h"
#include "core/base/small_counts.h"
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
    SmallCounts by_place = {};

    static std::string key_for(std::span<const std::string> scopes);
    [[nodiscard]] size_t bytes() const;
};

// The changes to one item that the cache still lacks. Each is a flip.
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
    bool counts_scopes_together = false;  // in any of those
    int64_t work_without_counts = 0;      // that reads have spent, less that spent on working counts out

    // Those on which two tags are, or imply, the same one. Few do, and only they need a look one by one.
    ItemList overlapping;
    int64_t items_expanded = 0;  // for lack of that, since its last chunk was worked out

    // The next read that needs any of those three works these in, since that takes a look at the items.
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
