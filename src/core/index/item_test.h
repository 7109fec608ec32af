// Conditions that no list holds, and that are therefore tested on the items that the lists leave.
#pragma once

#include <functional>

#include "core/index/item_set.h"

namespace tagging {

class ItemTester {
  public:
    virtual ~ItemTester() = default;

    virtual bool passes(ItemNumber item) = 0;

    // The candidates that pass. Valid until the next call.
    virtual ChunkView select(ChunkIndex chunk, ChunkView candidates) = 0;
};

using ItemTest = std::shared_ptr<ItemTester>;

ItemTest test_of(std::function<bool(ItemNumber)> passes);
ItemTest is_in(ItemSet set);
ItemTest negation_of(ItemTest test);

// Each test is put only to the items that those before it leave open.
ItemTest all_of(std::vector<ItemTest> tests);
ItemTest any_of(std::vector<ItemTest> tests);

ItemSet items_passing(ItemSet candidates, ItemTest test);

}  // namespace tagging
