// Sets of items as expressions, worked out only for the chunks that someone asks for.
#pragma once

#include <memory>
#include <vector>

#include "core/index/item_list.h"

namespace tagging {

class ItemSource {
  public:
    virtual ~ItemSource() = default;

    // Valid until the next call.
    virtual ChunkView view(ChunkIndex chunk) = 0;

    // For a few items, this is quicker than working out their chunks.
    virtual bool contains(ItemNumber item) { return view(chunk_of(item)).contains(item); }

    // True if the set is so costly to work out that a page is better off without it among its candidates.
    [[nodiscard]] virtual bool is_better_tested() const { return false; }

    // No fewer than it has, found without working anything out.
    [[nodiscard]] virtual double most_items() const { return std::numeric_limits<ItemNumber>::max(); }

    // A set that has all these items, and that costs less to work out.
    virtual ItemSource& candidates() { return *this; }
};

// A null pointer is the empty set. One set may appear in several places of an expression.
using ItemSet = std::shared_ptr<ItemSource>;

ItemSet set_of(std::vector<ItemNumber> sorted_items);
ItemSet union_of(std::vector<ItemSet> sets);

// The items in all of `required`, which must not be empty, and in none of `excluded`.
ItemSet intersection_of(std::vector<ItemSet> required, std::vector<ItemSet> excluded = {});

// Works out each chunk of a set once, for a caller that goes through it several times.
ItemSet remembered(ItemSet set, ChunkIndex last_chunk);

// Unites short lists, each sorted, for which a set each would take more time and memory than their items do.
class UnionBuilder {
  public:
    void add(std::span<const ItemNumber> items);
    void add(ItemNumber item);
    ItemSet finish() &&;

  private:
    Bitmap& bitmap_for(ChunkIndex index);
    void spread_singles();

    double added_ = 0;
    std::vector<ItemNumber> singles_;
    bool ascending_ = true;
    std::vector<std::unique_ptr<Bitmap>> chunks_;
};

// Answers for single items, in any order, working out each chunk once.
class Membership {
  public:
    explicit Membership(ItemSet set) : set_(std::move(set)) {}

    bool contains(ItemNumber item) {
        if (chunk_of(item) != chunk_) {
            turn_to(chunk_of(item));
        }
        return view_.contains(item);
    }

  private:
    void turn_to(ChunkIndex chunk);

    ItemSet set_;
    ItemList known_;
    ChunkIndex chunk_ = -1;
    ChunkView view_;
};

}  // namespace tagging
