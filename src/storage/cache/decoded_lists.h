// The lists of a tenant that are too long to read anew for each call, and how the log keeps them current.
#pragma once

#include "core/base/lru_map.h"
#include "core/index/column.h"
#include "core/index/forward_chunk.h"
#include "core/index/item_list.h"
#include "storage/cache/implied.h"

namespace tagging {

inline constexpr std::string_view kEveryScope = "*";

// For each tag, how many unrestricted items carry it. Later tags have none.
struct Usage {
    std::vector<int32_t> by_tag;

    [[nodiscard]] bool at_hand() const { return !by_tag.empty(); }
    [[nodiscard]] size_t bytes() const { return by_tag.capacity() * sizeof(int32_t); }
};

// Some scopes taken together. An empty one stands for the items that have none.
struct ScopeSet {
    std::vector<std::string> scopes;  // sorted; may be just kEveryScope
    ItemList items = {};
    size_t blocks_tested = 0;  // for lack of `items`
    std::optional<Usage> usage = {};

    [[nodiscard]] bool is_everything() const { return scopes.size() == 1 && scopes[0] == kEveryScope; }
    [[nodiscard]] bool contains(std::string_view scope) const {
        return std::ranges::binary_search(scopes, scope);
    }
    [[nodiscard]] size_t bytes() const;
};

struct DecodedLists {
    // By the keys of their lists.
    LruMap<ItemList> lists;
    LruMap<Usage> usages;
    LruMap<ForwardChunk> forward;
    LruMap<Column> columns;

    // By the bytes of the arguments that asked for them.
    LruMap<ScopeSet> scope_sets;
    LruMap<TagUnion> tag_unions;

    Implied implied;

    // Applies a log entry to those that it changes.
    void apply(std::string_view block);

    // Drops what has gone unused longest, allowing for what it took to work out.
    void shrink_to(size_t max_bytes);

    [[nodiscard]] size_t bytes() const {
        return lists.bytes() + usages.bytes() + forward.bytes() + columns.bytes() + scope_sets.bytes() +
               tag_unions.bytes() + implied.own_bytes() + implied.families.bytes() + implied.counts.bytes();
    }
};

}  // namespace tagging
