#include "core/names/typo.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <vector>

namespace tagging {
namespace {

// The two accented letters share their first byte.
constexpr std::array<std::string_view, 4> kLetters = {"a", "é", "è", "猫"};
using Word = std::vector<size_t>;

std::string text_of(const Word& word) {
    std::string text;
    for (const size_t letter : word) {
        text += kLetters[letter];
    }
    return text;
}

// The textbook table: the distance from `typed` to each prefix of `completion`.
std::vector<size_t> distances(const Word& typed, const Word& completion) {
    std::vector table(typed.size() + 1, std::vector<size_t>(completion.size() + 1));
    std::iota(table[0].begin(), table[0].end(), 0);
    for (size_t i = 1; i <= typed.size(); ++i) {
        table[i][0] = i;
        for (size_t j = 1; j <= completion.size(); ++j) {
            table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                                    table[i - 1][j - 1] + (typed[i - 1] == completion[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && typed[i - 1] == completion[j - 2] && typed[i - 2] == completion[j - 1]) {
                table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
            }
        }
    }
    return table.back();
}

std::vector<Word> all_short_words() {
    std::vector<Word> words(1);
    for (size_t next = 0; words[next].size() < 4; ++next) {
        for (size_t letter = 0; letter < kLetters.size(); ++letter) {
            words.push_back(words[next]);
            words.back().push_back(letter);
        }
    }
    return words;
}

TEST(Typo, AgreesWithEditDistanceOnAllShortWords) {
    const std::vector<Word> words = all_short_words();
    for (const Word& typed : words) {
        for (const Word& completion : words) {
            const std::vector<size_t> to_prefixes = distances(typed, completion);
            ASSERT_EQ(within_one_typo(text_of(typed), text_of(completion), Extent::Whole),
                      to_prefixes.back() <= 1);
            ASSERT_EQ(within_one_typo(text_of(typed), text_of(completion), Extent::Start),
                      std::ranges::min(to_prefixes) <= 1);
        }
    }
}

TEST(Typo, IsNeverSkipped) {
    std::vector<std::string> texts;
    std::ranges::transform(all_short_words(), std::back_inserter(texts), text_of);
    std::ranges::sort(texts);
    size_t skipped = 0;
    for (size_t typed = 1; typed < texts.size(); typed += 13) {
        for (const Extent extent : {Extent::Whole, Extent::Start}) {
            for (auto reached = texts.begin(); reached != texts.end(); ++reached) {
                const std::string place = next_place_of_typo(texts[typed], *reached, extent);
                for (auto text = reached; text != texts.end() && *text < place; ++text, ++skipped) {
                    ASSERT_FALSE(is_findable_typo(texts[typed], *text, extent))
                        << texts[typed] << " from " << *reached << " skips " << *text;
                }
            }
        }
    }
    EXPECT_GT(skipped, texts.size());
}

}  // namespace
}  // namespace tagging
