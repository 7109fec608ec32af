#include "core/index/item_test.h"

namespace tagging {
namespace {

class OneByOne final : public ItemTester {
  public:
    explicit OneByOne(std::function<bool(ItemNumber)> passes) : passes_(std::move(passes)) {}

    bool passes(ItemNumber item) override { return passes_(item); }
    ChunkView select(ChunkIndex chunk, ChunkView candidates) override {
        candidates.list(chunk, kept_);
        std::erase_if(kept_, [&](ItemNumber item) { return !passes_(item); });
        return view_of(kept_, chunk);
    }

  private:
    std::function<bool(ItemNumber)> passes_;
    std::vector<ItemNumber> kept_;
};

class InSet final : public ItemTester {
  public:
    explicit InSet(ItemSet set) : set_(std::move(set)) {}

    bool passes(ItemNumber item) override { return set_ && set_->contains(item); }
    ChunkView select(ChunkIndex chunk, ChunkView candidates) override {
        return set_ ? combiner_.intersect(candidates, set_->view(chunk)) : ChunkView{};
    }

  private:
    ItemSet set_;
    Combiner combiner_;
};

class Failing final : public ItemTester {
  public:
    explicit Failing(ItemTest test) : test_(std::move(test)) {}

    bool passes(ItemNumber item) override { return !test_->passes(item); }
    ChunkView select(ChunkIndex chunk, ChunkView candidates) override {
        return combiner_.subtract(candidates, test_->select(chunk, candidates));
    }

  private:
    ItemTest test_;
    Combiner combiner_;
};

class PassingAll final : public ItemTester {
  public:
    explicit PassingAll(std::vector<ItemTest> tests) : tests_(std::move(tests)) {}

    bool passes(ItemNumber item) override {
        return std::ranges::all_of(tests_, [&](const ItemTest& test) { return test->passes(item); });
    }
    ChunkView select(ChunkIndex chunk, ChunkView candidates) override {
        for (size_t i = 0; i < tests_.size() && candidates.size > 0; ++i) {
            candidates = tests_[i]->select(chunk, candidates);
        }
        return candidates;
    }

  private:
    std::vector<ItemTest> tests_;
};

class Tested final : public ItemSource {
  public:
    Tested(ItemSet candidates, ItemTest test) : candidates_(std::move(candidates)), test_(std::move(test)) {}

    ChunkView view(ChunkIndex chunk) override {
        const ChunkView open = candidates_->view(chunk);
        return open.size > 0 ? test_->select(chunk, open) : ChunkView{};
    }
    bool contains(ItemNumber item) override { return candidates_->contains(item) && test_->passes(item); }
    [[nodiscard]] double most_items() const override { return candidates_->most_items(); }
    ItemSource& candidates() override { return candidates_->candidates(); }

  private:
    ItemSet candidates_;
    ItemTest test_;
};

}  // namespace

ItemTest test_of(std::function<bool(ItemNumber)> passes) {
    return std::make_shared<OneByOne>(std::move(passes));
}

ItemTest is_in(ItemSet set) {
    return std::make_shared<InSet>(std::move(set));
}

ItemTest negation_of(ItemTest test) {
    return std::make_shared<Failing>(std::move(test));
}

ItemTest all_of(std::vector<ItemTest> tests) {
    return tests.size() == 1 ? tests.front() : std::make_shared<PassingAll>(std::move(tests));
}

ItemTest any_of(std::vector<ItemTest> tests) {
    for (ItemTest& test : tests) {
        test = negation_of(std::move(test));
    }
    return negation_of(all_of(std::move(tests)));
}

ItemSet items_passing(ItemSet candidates, ItemTest test) {
    return candidates ? std::make_shared<Tested>(std::move(candidates), std::move(test)) : nullptr;
}

}  // namespace tagging
