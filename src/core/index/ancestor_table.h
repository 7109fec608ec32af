// The tags that each tag implies, learnt as they are asked for, and laid out to expand millions of items.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

// In a stream of items' tags, this comes before each item's.
inline constexpr TagId kNextItem = 0;

class AncestorTable {
  public:
    using Find = std::function<std::vector<TagId>(TagId)>;

    // Valid until the next call.
    std::span<const TagId> of(TagId tag, const Find& find);

    // Gives each item's tags and their ancestors, each once, with nothing between items. An item can go on in
    // the next call. The result lies in `buffer`.
    std::span<const TagId> expand(std::span<const TagId> stream, const Find& find,
                                  std::vector<TagId>& buffer);

    // Adds each tag's count to the sums of its ancestors.
    void add_to_ancestors(std::span<const int32_t> counts, const Find& find, std::vector<int32_t>& sums);

    [[nodiscard]] size_t bytes() const {
        return nodes_.capacity() * sizeof(Node) + pool_.capacity() * sizeof(TagId);
    }

  private:
    // So many are copied for each tag, whatever it has, which spares a mispredicted branch.
    static constexpr size_t kUsualAncestors = 8;
    static constexpr uint32_t kUnknown = 0;
    static constexpr uint32_t kNone = 1;

    struct Node {
        uint32_t start = kUnknown;  // in the pool, of their number and then the ancestors
        uint32_t last_item = 0;     // on which the tag was met
    };

    uint32_t start_of(TagId tag, const Find& find) {
        const bool is_known = static_cast<size_t>(tag) < nodes_.size() && nodes_[tag].start != kUnknown;
        return is_known ? nodes_[tag].start : learn(tag, find);
    }
    uint32_t learn(TagId tag, const Find& find);
    std::span<const TagId> without_repeats(std::span<TagId> stream);

    std::vector<Node> nodes_;
    std::vector<TagId> pool_;  // ends in kUsualAncestors spare places
    uint32_t item_ = 0;
};

}  // namespace tagging
