#include "core/index/item_set.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>
#include "core/index/item_test.h"

namespace tagging {
namespace {

constexpr int kChunks = 2;
constexpr int kItems = kChunks * kChunkItems;
using Bits = std::bitset<kItems>;

class Listed final : public ItemSource {
  public:
    ChunkView view(ChunkIndex chunk) override { return list.view(chunk).value_or(ChunkView{}); }
    [[nodiscard]] double most_items() const override { return list.most_items(kChunks - 1); }

    ItemList list;
};

struct Expression {
    ItemSet set;
    Bits expected;
};

// Sizes on both sides of every threshold, in ranges narrow enough for sets to meet.
Expression random_list(std::mt19937& random) {
    constexpr std::array kSizes = {0, 1, 8, 200, 1000, 2040, 9000};
    const int size = kSizes[random() % kSizes.size()];
    const int spread = random() % 2 == 0 ? std::min(kItems, size * 4 + 1) : kItems;
    const auto random_item = [&] {
        return static_cast<ItemNumber>((kItems - spread) / 2 + random() % spread);
    };

    Bits bits;
    std::vector<ItemNumber> items;
    for (int i = 0; i < size; ++i) {
        if (const ItemNumber item = random_item(); !bits[item]) {
            bits.set(item);
            items.push_back(item);
        }
    }
    std::ranges::sort(items);
    auto listed = std::make_shared<Listed>();
    listed->list.set_whole(items);
    for (int i = 0; i < size / 4; ++i) {
        const ItemNumber item = random_item();
        listed->list.flip(item);
        bits.flip(item);
    }
    return {listed, bits};
}

Expression random_combination(std::mt19937& random, const std::vector<Expression>& made) {
    const auto pick = [&](size_t count, auto combine) {
        std::vector<ItemSet> sets;
        for (size_t i = 0; i < count; ++i) {
            const Expression& operand = made[random() % made.size()];
            sets.push_back(operand.set);
            combine(operand.expected);
        }
        return sets;
    };
    Bits bits;
    if (random() % 2 == 0) {
        ItemSet set = union_of(pick(random() % 4, [&](const Bits& other) { bits |= other; }));
        return {set, bits};
    }
    if (random() % 3 == 0) {
        const ItemSet candidates = pick(1, [&](const Bits& other) { bits = other; }).front();
        Bits passing;
        const ItemTest in_one = is_in(pick(1, [&](const Bits& other) { passing = other; }).front());
        const ItemTest in_other = is_in(pick(1, [&](const Bits& other) { passing |= ~other; }).front());
        bits &= passing;
        return {remembered(items_passing(candidates, any_of({in_one, negation_of(in_other)})), kChunks - 1),
                bits};
    }
    bits.set();
    auto required = pick(1 + random() % 3, [&](const Bits& other) { bits &= other; });
    auto excluded = pick(random() % 8 == 0 ? 6 : random() % 3, [&](const Bits& other) { bits &= ~other; });
    return {intersection_of(required, excluded), bits};
}

void expect_as_expected(const Expression& expression, std::mt19937& random) {
    size_t size = 0;
    for (ChunkIndex chunk = 0; expression.set && chunk < kChunks; ++chunk) {
        const ChunkView view = expression.set->view(chunk);
        std::vector<ItemNumber> items;
        const auto collect = [&](ItemNumber item) {
            items.push_back(item);
            return true;
        };
        const auto middle = static_cast<ItemNumber>(first_item_of(chunk) + random() % (kChunkItems - 1));
        view.descend(chunk, middle, collect);
        std::ranges::reverse(items);
        view.ascend(chunk, middle + 1, collect);
        ASSERT_EQ(items.size(), static_cast<size_t>(view.count()));
        ASSERT_EQ(std::ranges::adjacent_find(items, std::greater_equal()), items.end());
        ASSERT_TRUE(std::ranges::all_of(items, [&](ItemNumber item) { return expression.expected[item]; }));
        size += items.size();
    }
    ASSERT_EQ(size, expression.expected.count());
    ASSERT_LE(size, expression.set ? expression.set->most_items() : 0);

    Membership membership(expression.set);
    for (ItemNumber item = kChunkItems - 40; item < kChunkItems + 40; ++item) {
        ASSERT_EQ(membership.contains(item), expression.expected[item]);
        ASSERT_EQ(expression.set && expression.set->contains(item), expression.expected[item]);
    }
}

TEST(ItemSet, AgreesWithBitsetsOnRandomExpressions) {
    std::mt19937 random(1);
    for (int round = 0; round < 12; ++round) {
        std::vector<Expression> made;
        for (int i = 0; i < 40; ++i) {
            made.push_back(i < 10 ? random_list(random) : random_combination(random, made));
            ASSERT_NO_FATAL_FAILURE(expect_as_expected(made.back(), random));
        }
    }
}

TEST(ItemList, IgnoresFlipsInChunksThatItLacks) {
    ItemList list;
    list.set_chunk(1, {});
    list.flip(5);
    list.flip(kChunkItems + 5);
    EXPECT_FALSE(list.view(0));
    EXPECT_TRUE(list.view(1).value().contains(kChunkItems + 5));
}

}  // namespace
}  // namespace tagging
