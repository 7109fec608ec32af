#include "core/base/text_order.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace tagging {
namespace {

TEST(TextOrder, IsThatOfUnsignedBytesWhateverTheTextsShare) {
    std::mt19937 random(1);
    Interner texts;
    std::set<std::string> expected;
    for (int i = 0; i < 3000; ++i) {
        std::string text(random() % 4 * 7, 'p');
        for (uint32_t left = random() % 12; left > 0; --left) {
            text.push_back("1p\xc3"[random() % 3]);
        }
        texts.intern(text);
        expected.insert(text);
    }
    std::vector<std::string> sorted;
    for (const uint32_t number : in_byte_order(texts, [] {})) {
        sorted.emplace_back(texts[number]);
    }
    EXPECT_EQ(sorted, std::vector(expected.begin(), expected.end()));
}

}  // namespace
}  // namespace tagging
