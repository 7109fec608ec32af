#include "core/index/column.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

#include "core/index/item_list.h"
#include "core/records/fields.h"

namespace tagging {
namespace {

constexpr ChunkIndex kColumnChunk = 3;
constexpr int kColumnItems = 3000;

// Replaces random values, and flips them in out of order, as a long transaction's log can give them.
void change_values(Column& column, std::map<ItemNumber, int64_t>& values, std::mt19937_64& random, int bits) {
    std::vector<Entry> flips;
    for (int i = 0; i < kColumnItems / 2; ++i) {
        const auto item = static_cast<ItemNumber>(first_item_of(kColumnChunk) + random() % kColumnItems);
        if (const auto old = values.extract(item)) {
            flips.push_back({item, old.mapped()});
        }
        if (random() % 4 != 0) {
            flips.push_back({item, values[item] = static_cast<int64_t>(random()) >> (64 - bits)});
        }
    }
    std::ranges::shuffle(flips, random);
    column.flip(flips, column.pages());
}

TEST(Column, SelectsAsAMapDoesAtEveryWidthAndDensity) {
    std::mt19937_64 random(1);
    Column column;
    column.add_pages(Column::Pages().set() >> (Column::kPages - kColumnItems / Column::kPageItems - 1));
    std::map<ItemNumber, int64_t> values;
    for (const int bits : {3, 16, 17, 32, 33, 64}) {
        change_values(column, values, random, bits);
        for (const int step : {1, 5, 40}) {
            const auto [low, high] =
                std::minmax({static_cast<int64_t>(random()) >> (64 - bits), int64_t{step}});
            const ValueRange range{low, step == 5 ? INT64_MAX : high};
            std::vector<ItemNumber> candidates;
            std::vector<ItemNumber> expected;
            for (ItemNumber item = first_item_of(kColumnChunk);
                 item < first_item_of(kColumnChunk) + kColumnItems; item += step) {
                candidates.push_back(item);
                const auto value = values.contains(item) ? std::optional(values[item]) : std::nullopt;
                ASSERT_EQ(column.value_of(item), value);
                if (value && range.contains(*value)) {
                    expected.push_back(item);
                }
            }
            ItemList list;
            Column::Room room;
            std::vector<ItemNumber> selected;
            column.select(list.set_chunk(kColumnChunk, view_of(candidates, kColumnChunk)), range, room)
                .list(kColumnChunk, selected);
            ASSERT_EQ(selected, expected) << bits << " bits, every " << step;
        }
    }
}

TEST(FieldValues, FloatsSortAsTheServerSortsThem) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const std::array floats = {-kInfinity, -1e300, -1.0, -5e-324, 0.0, 5e-324, 0.5, kInfinity, std::nan("")};
    for (size_t i = 1; i < floats.size(); ++i) {
        EXPECT_LT(ordinal_of(floats[i - 1]), ordinal_of(floats[i]));
        EXPECT_EQ(float_with(ordinal_of(floats[i - 1])), floats[i - 1]);
    }
    EXPECT_EQ(ordinal_of(-0.0), ordinal_of(0.0));
    EXPECT_TRUE(std::isnan(float_with(ordinal_of(-std::nan("")))));
}

}  // namespace
}  // namespace tagging
