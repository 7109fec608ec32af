// Finding the block that holds a position, mostly without a search of the table's index.
#pragma once

#include <map>

#include "storage/index/blocks.h"

namespace tagging {

// Where a tenant's blocks were when they were last looked for. It is only a hint: a block says what it holds.
class BlockDirectory {
  public:
    struct Place {
        std::string bound;
        ItemPointerData row;
    };

    [[nodiscard]] const Place* find(std::string_view position) const;

    // Takes consecutive blocks, of which the first starts after a bound.
    void note(std::string_view after, std::vector<Place> places);

    [[nodiscard]] size_t bytes() const { return bytes_; }

  private:
    std::map<std::string, std::vector<Place>, std::less<>> pages_;  // by the bound before the first place
    size_t bytes_ = 0;
};

class BlockReader {
  public:
    BlockReader(pg::Store& store, TenantId tenant, ListKinds kinds, BlockDirectory& directory)
        : store_(store), tenant_(tenant), kinds_(kinds), directory_(directory) {}

    // A checked copy. Throws XX001 if the block is missing or damaged.
    using Block = std::shared_ptr<const BlockView>;
    Block block_at(std::string_view position);

    // These give null past either end.
    Block next(const BlockView& block);
    Block previous(const BlockView& block);

    // Visits the fragments of the lists whose keys start with a prefix, in the blocks that hold the positions
    // from `first` through `last`. Returns false, having visited only some, if there are more than
    // `max_blocks`.
    bool for_each_fragment(std::string_view prefix, std::string_view first, std::string_view last, auto visit,
                           size_t max_blocks = SIZE_MAX) {
        if ((kinds_ & bit_for(kind_of(prefix))) == 0) {
            return true;
        }
        for (Block block = block_at(first); max_blocks-- > 0; block = next(*block)) {
            visit_fragments(*block, prefix, visit);
            if (block->bound >= last) {
                return true;
            }
        }
        return false;
    }

    // The same for all those lists.
    void for_each_fragment(std::string_view prefix, auto visit) {
        for_each_fragment(prefix, prefix, end_of(prefix), visit);
    }

    static void visit_fragments(const BlockView& block, std::string_view prefix, auto&& visit) {
        FragmentReader fragments(block.bytes);
        // Most keys differ from the prefix in its last byte.
        const size_t last = prefix.size() - 1;
        bool found = false;
        for (Fragment fragment; fragments.next(fragment);) {
            if (fragment.list.size() > last && fragment.list[last] == prefix[last] &&
                fragment.list.starts_with(prefix)) {
                found = true;
                visit(fragment);
            } else if (found) {
                return;
            }
        }
    }

  private:
    static std::string end_of(std::string_view prefix);
    Block search(std::string_view position, bool note_later_ones);
    static Block copy_of(const BlockView& block);

    pg::Store& store_;
    TenantId tenant_;
    ListKinds kinds_;
    BlockDirectory& directory_;

    // One read often comes back to the same few blocks.
    std::array<Block, 16> latest_;
    size_t reads_ = 0;
};

}  // namespace tagging
