// Reading the blocks that hold some positions.
#pragma once

#include "storage/index/blocks.h"

namespace tagging {

// A checked copy of a block.
using BlockCopy = std::shared_ptr<const BlockView>;

// Copies of the blocks of a tenant's vocabulary, which hold until its next compaction.
class KeptBlocks {
  public:
    explicit KeptBlocks(size_t room = 0) : room_(room) {}

    [[nodiscard]] bool has_room() const { return bytes_ < room_; }
    [[nodiscard]] BlockCopy find(std::string_view position) const;
    void add(BlockCopy block);

    [[nodiscard]] size_t bytes() const { return bytes_; }

  private:
    // Plain, so that an insert moves the later ones at once.
    struct Kept {
        uint64_t start_of_bound;  // spares most comparisons a look at the block
        size_t block;
    };

    [[nodiscard]] std::vector<Kept>::const_iterator first_reaching(std::string_view position) const;

    std::vector<BlockCopy> blocks_;
    std::vector<Kept> by_bound_;
    size_t room_;
    size_t bytes_ = 0;
};

// For each kind of list, where a tenant's last block of it was in the table's index.
using BlockHints = std::array<pg::ProbeHint, sizeof(ListKinds) * CHAR_BIT>;

class BlockReader {
  public:
    BlockReader(pg::Store& store, TenantId tenant, ListKinds kinds, KeptBlocks& kept, BlockHints& hints)
        : store_(store), tenant_(tenant), kinds_(kinds), kept_(kept), hints_(hints) {}

    // False if no block has a list of that kind.
    [[nodiscard]] bool may_have(std::string_view list) const {
        return (kinds_ & bit_for(kind_of(list))) != 0;
    }

    // Throws XX001 if the block is missing or damaged.
    using Block = BlockCopy;
    Block block_at(std::string_view position) { return read_block_at(position, {}); }

    // The same, and if the block has to be read then so are some that will be wanted next, which takes far
    // less time than one by one. `next_wanted` is given a bound, and returns the first such position after
    // it, if any.
    Block block_at(std::string_view position, auto next_wanted) {
        return read_block_at(position, NextWanted(next_wanted));
    }

    // These give null past either end.
    Block next(const BlockView& block);
    Block previous(const BlockView& block);

    // Whether a list's positions from `first` through `last` take more blocks than that. It reads only the
    // first of them, and may count some that were replaced.
    bool has_more_than(size_t blocks, std::string_view list, std::string_view first, std::string_view last);

    // Visits the fragments of the lists whose keys start with a prefix, in the blocks that hold the positions
    // from `first` through `last`.
    void for_each_fragment(std::string_view prefix, std::string_view first, std::string_view last,
                           auto visit) {
        if (!may_have(prefix)) {
            return;
        }
        const auto next_wanted = [last](std::string_view bound) {
            return order_of(bound, last) < 0 ? std::optional(position_after(bound)) : std::nullopt;
        };
        for (Block block = block_at(first, next_wanted);;
             block = block_at(position_after(block->bound), next_wanted)) {
            visit_fragments(*block, prefix, visit);
            if (order_of(block->bound, last) >= 0) {
                return;
            }
        }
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
    using NextWanted = Callback<std::optional<std::string>, std::string_view>;

    struct Batch {
        static constexpr size_t kMostBlocks = 12;

        std::array<ItemPointerData, kMostBlocks> places;
        size_t count = 0;
        std::vector<std::string> in_versions;  // the bounds that have several of those places
    };

    Block read_block_at(std::string_view position, NextWanted next_wanted);
    Block known_block_at(std::string_view position);
    [[nodiscard]] std::optional<std::string> next_to_read(std::string_view bound,
                                                          NextWanted next_wanted) const;
    Batch locate(std::string_view position, NextWanted next_wanted);
    Block keep(const BlockView& block, bool for_later_calls);
    pg::Where from(std::string_view position);
    static std::string end_of(std::string_view prefix);

    pg::Store& store_;
    TenantId tenant_;
    ListKinds kinds_;
    KeptBlocks& kept_;
    BlockHints& hints_;

    // One read often comes back to the same few blocks.
    struct Latest {
        uint64_t start_of_after = UINT64_MAX;  // these two spare most searches a look at the block
        uint64_t start_of_bound = 0;
        Block block;
    };
    std::array<Latest, 16> latest_;
    size_t reads_ = 0;
};

}  // namespace tagging
