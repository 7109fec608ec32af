#include "core/index/block.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "core/index/changes.h"
#include "core/index/recent_changes.h"
#include "core/index/text_fragment.h"
#include "refusal.h"

namespace tagging {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using Lists = std::map<std::string, std::vector<Entry>>;

// The lists that changes add up to, kept the plain way.
class Oracle {
  public:
    void add(const std::string& list, Entry change) {
        if (shape_of(list) == Shape::Counts) {
            sums_[list][{change.major, 0}] += change.minor;
        } else if (shape_of(list) == Shape::Texts) {
            sums_[list][{change.major, 0}] ^= change.minor;
        } else {
            sums_[list][change] ^= 1;
        }
    }

    [[nodiscard]] Lists lists() const {
        Lists lists;
        for (const auto& [list, sums] : sums_) {
            for (const auto& [entry, sum] : sums) {
                if (sum != 0) {
                    const bool has_value = shape_of(list) == Shape::Counts || shape_of(list) == Shape::Texts;
                    lists[list].push_back(has_value ? Entry{entry.major, sum} : entry);
                }
            }
        }
        return lists;
    }

  private:
    std::map<std::string, std::map<Entry, int64_t>> sums_;
};

// A few long lists and many short ones, of each shape, dense enough for runs and for changes to cancel.
std::pair<std::string, Entry> random_change(std::mt19937& random) {
    const auto list = static_cast<int32_t>(random() % 2 == 0 ? random() % 2 : random() % 300);
    const auto below = [&](uint32_t limit) { return static_cast<int64_t>(random() % limit); };
    switch (random() % 5) {
        case 0:
            return {list_key(ListKind::Tag, list), {below(list == 0 ? 1500 : 2'000'000'000)}};
        case 1:
            return {list_key(ListKind::Timeline, list), {(below(40) - 20) * 1'000'000'000'000, below(90)}};
        case 2:
            return {list_key(ListKind::Forward, list),
                    {below(list == 0 ? 900 : 65536), below(list == 1 ? 70000 : 9)}};
        case 3:
            return {list_key(ListKind::ItemRecord, list),
                    {below(list == 0 ? 200 : 9000) << TextFragment::kWordBits | below(4), (1 + below(9))
                                                                                              << below(60)}};
        default:
            return {list_key(ListKind::ScopeUsage, std::to_string(list)), {below(900), below(2) * 2 - 1}};
    }
}

Changes changes_into(RecentChanges& recent) {
    return {0, [&recent](const std::string& block) { recent.add(block); }};
}

TEST(RecentChanges, AddUpInAnyOrder) {
    std::mt19937 random(1);
    Oracle oracle;
    RecentChanges recent;
    Changes changes = changes_into(recent);
    for (int round = 0; round < 12; ++round) {
        // The last round has so many that they are encoded as they pile up.
        for (int i = 0; i < (round < 11 ? 1500 : 30000); ++i) {
            const auto [list, change] = random_change(random);
            if (kind_of(list) != ListKind::ScopeUsage) {
                changes.add(kind_of(list), number_in(list), change);
            } else {
                changes.add(list, change);
            }
            oracle.add(list, change);
        }
        changes.flush();
        for (const auto& [list, entries] : round % 4 == 3 ? oracle.lists() : Lists()) {
            ASSERT_EQ(recent.changes_to(list), entries);
        }
    }
    EXPECT_THAT(recent.changes_to(list_key(ListKind::Tag, 301)), ElementsAre());
}

TEST(RecentChanges, AreFoundByPrefixInOrder) {
    std::mt19937 random(5);
    RecentChanges recent;
    Changes changes = changes_into(recent);
    std::set<std::string> lists;
    for (int32_t round = 0; round < 200; ++round) {
        for (size_t more = random() % 3 * (random() % 9); more > 0; --more) {
            changes.add(*lists.insert(list_key(ListKind::Name, std::to_string(random() % 500))).first,
                        {round * 100 + static_cast<int32_t>(more)});
        }
        changes.flush();
        const std::string prefix =
            list_key(ListKind::Name) + std::to_string(random() % 50).substr(0, random() % 3);
        std::vector<std::string_view> expected;
        std::ranges::copy_if(lists, std::back_inserter(expected),
                             [&](const std::string& list) { return list.starts_with(prefix); });
        ASSERT_EQ(recent.lists_starting(prefix), expected);
    }
}

TEST(Changes, ThatUndoEachOtherLeaveNothing) {
    Changes changes(0, [](const std::string& block) { ADD_FAILURE() << block.size(); });
    for (const int64_t sign : {1, -1}) {
        changes.add(list_key(ListKind::All), {7});
        changes.add(list_key(ListKind::Usage), {7, sign});
        changes.add_text(ListKind::ItemRecord, 7, "post:7");
    }
    changes.flush();
}

TEST(TextFragment, GivesEachTextThroughItsChanges) {
    using namespace std::string_literals;
    std::mt19937 random(3);
    const std::vector<std::string> parts = {
        "", "post:", "post:1", "\0team"s, "\0\0\0\0\0\0\0\0\0x"s, std::string(700, 'k')};
    std::map<int32_t, std::string> texts;
    RecentChanges recent;
    Changes changes = changes_into(recent);
    for (int i = 0; i < 3000; ++i) {
        const auto number = static_cast<int32_t>(random() % 600);
        changes.add_text(ListKind::ItemRecord, number, texts[number]);
        texts[number] = parts[random() % parts.size()] + parts[random() % parts.size()];
        changes.add_text(ListKind::ItemRecord, number, texts[number]);
        if (random() % 200 == 0) {
            changes.flush();
        }
    }
    changes.flush();
    for (const auto& [number, expected] : texts) {
        std::string text;
        recent.for_each_fragment(list_key(ListKind::ItemRecord, TextFragment::list_of(number)),
                                 [&, wanted = number](const Fragment& fragment) {
                                     if (const TextFragment some(fragment.encoded); some.covers(wanted)) {
                                         some.apply_to(wanted, text);
                                     }
                                 });
        ASSERT_EQ(text, expected);
    }
}

TEST(BlockWriter, KeepsPairsWhateverTheirStepsAreMultiplesOf) {
    std::mt19937_64 random(4);
    const std::string list = list_key(ListKind::FieldOrder, 1);
    for (int round = 0; round < 300; ++round) {
        const auto values_like = [&random] {
            return [&random, start = random(), unit = (random() % 1000) << random() % 64] {
                return static_cast<int64_t>(start + random() % 500 * unit);
            };
        };
        const auto major = values_like();
        const auto minor = values_like();
        std::vector<Entry> entries(1 + random() % 600);
        std::ranges::generate(entries, [&] { return Entry{major(), minor()}; });
        settle(Shape::Pairs, entries);
        BlockWriter writer;
        writer.add(list, entries);
        std::vector<Entry> read_back;
        for (const Block& block : writer.finish()) {
            FragmentReader fragments(block.bytes);
            for (Fragment fragment; fragments.next(fragment);) {
                decode(fragment, read_back);
            }
        }
        ASSERT_EQ(read_back, entries);
    }
}

TEST(TextFragment, GivesTextsInAnyOrder) {
    std::mt19937 random(1);
    for (const uint32_t tails : {1, 5, 250}) {
        std::vector<std::string> texts(256);
        std::vector<Entry> entries;
        size_t length = 1;
        for (int32_t number = 0; number < 256; ++number) {
            length = random() % 8 == 0 ? std::array{0, 1, 3, 126, 127, 200}[random() % 6] : length;
            if (length > 0 || number % 16 == 0 || number == 255) {
                texts[number] = std::string(length + 1, static_cast<char>('a' + number % 26)) + '\0' +
                                std::to_string(number % tails);
            }
            TextFragment::for_each_entry(number, texts[number], [&](Entry word) { entries.push_back(word); });
        }
        std::string encoded;
        ASSERT_EQ(TextFragment::encode(entries, SIZE_MAX, encoded), entries.size());
        const TextFragment fragment(encoded);
        for (int32_t step = 0, number = 0; step < 2000; ++step) {
            number = static_cast<int32_t>((number + random() % 40) % 256);
            std::string text;
            fragment.apply_to(number, text);
            ASSERT_EQ(text, texts[number]);
        }
    }
}

TEST(BlockWriter, SplitsNoText) {
    const std::string list = list_key(ListKind::ItemRecord, 0);
    std::vector<Entry> words;
    for (int32_t number = 0; number < 256; ++number) {
        TextFragment::for_each_entry(number, std::string(263, 's'),
                                     [&](Entry word) { words.push_back(word); });
    }
    BlockWriter writer;
    writer.add(list, words);
    for (const Block& block : writer.finish()) {
        std::vector<Entry> entries;
        FragmentReader fragments(block.bytes);
        for (Fragment fragment; fragments.next(fragment);) {
            decode(fragment, entries);
        }
        EXPECT_EQ(entries.size() % (words.size() / 256), 0U);
    }
}

TEST(BlockWriter, CutsSmallBlocksWhoseBoundsSeparateThem) {
    std::mt19937 random(2);
    Oracle oracle;
    for (int i = 0; i < 20000; ++i) {
        const auto [list, change] = random_change(random);
        oracle.add(list, change);
    }
    for (int64_t item = 1; item < 30000; ++item) {
        oracle.add(list_key(ListKind::All), {item});
    }
    BlockWriter writer;
    for (const auto& [list, entries] : oracle.lists()) {
        writer.add(list, entries);
    }

    Lists decoded;
    std::string previous_bound;
    const std::vector<Block> blocks = writer.finish();
    for (const Block& block : blocks) {
        EXPECT_LT(block.bytes.size(), 3500U);
        FragmentReader fragments(block.bytes);
        for (Fragment fragment; fragments.next(fragment);) {
            std::vector<Entry>& entries = decoded[std::string(fragment.list)];
            const size_t first = entries.size();
            decode(fragment, entries);
            EXPECT_GT(position_of(fragment.list, entries[first]), previous_bound);
            EXPECT_LE(position_of(fragment.list, entries.back()), block.bound);
        }
        previous_bound = block.bound;
    }
    EXPECT_GT(blocks.size(), 30U);
    EXPECT_EQ(decoded, oracle.lists());
}

// Plain numbers have a quicker decoder than entries.
TEST(Block, DecodesNumbersOfEveryStep) {
    std::mt19937 random(3);
    for (const uint32_t widest : {1, 2, 100, 200, 20000, 900000}) {
        std::vector<Entry> entries = {{0}};
        std::vector<int32_t> expected = {0};
        while (entries.size() < 2000) {
            expected.push_back(expected.back() + 1 + static_cast<int32_t>(random() % widest));
            entries.push_back({expected.back()});
        }
        BlockWriter writer;
        writer.add(list_key(ListKind::All), entries);
        std::vector<int32_t> numbers;
        for (const Block& block : writer.finish()) {
            FragmentReader fragments(block.bytes);
            for (Fragment fragment; fragments.next(fragment);) {
                decode(fragment, numbers);
            }
        }
        EXPECT_EQ(numbers, expected) << widest;
    }
    std::vector<int32_t> numbers;
    EXPECT_THROW(decode({"\x03", "\xf0\xff\xff\xff\x07\x01\x7f\x01"}, numbers), Error);
}

// A change to these bytes needs a new kIndexFormat, so that stored indexes are rebuilt.
TEST(Block, HasAPinnedFormat) {
    BlockWriter writer;
    writer.add(list_key(ListKind::Tag, 5), std::vector<Entry>{{1}, {2}, {3}, {4}, {300}});
    writer.add(list_key(ListKind::Activity), std::vector<Entry>{{-1, 9}, {2, 8}});
    writer.add(list_key(ListKind::Usage), std::vector<Entry>{{5, 2}, {6, -1}});
    writer.add(list_key(ListKind::Forward, 0), std::vector<Entry>{{3, 1}, {3, 258}, {5, 7}, {90, 65536}});
    using namespace std::string_literals;
    std::vector<Entry> words;
    TextFragment::for_each_entry(1, "p:x\0s"s, [&](Entry word) { words.push_back(word); });
    TextFragment::for_each_entry(3, "p:yz", [&](Entry word) { words.push_back(word); });
    writer.add(list_key(ListKind::ItemRecord, 0), words);
    EXPECT_EQ(writer.finish().at(0).bytes,
              "\x02"
              "\x05\x01\0\0\0\x05\x05\x01\0\x03\xa8\x02"
              "\x01\x1a\x06\x01\x12\x03\x01\x01\x01"
              "\x01\x08\x04\x0a\x04\x01\x01"
              "\x05\x0f\0\0\0\0\x11\x03\x03\x02\0\0\x02\0\x02\0\x03\0\x01\0\x02\x01\x07\0"
              "\x05\x0f\0\0\0\0\x0b\x5a\x01\x04\0\0\x01\0\0\0\x01\0"
              "\x05\x0e\0\0\0\0\x13\x01\x03\x02p:\0\x04\x02\0s\0\x02x\0\0\x03yz\x01"s);
}

TEST(Block, RefusesWhatNoWriterMakes) {
    using namespace std::string_view_literals;
    for (const std::string_view block : {
             "\x01"sv,                                                // another format
             "\x02\x05\x01"sv,                                        // a key cut short
             "\x02\x01\x0f\x09\x01\x01\x03\0\0\x01\0\x07\0"sv,        // tags of three bytes
             "\x02\x01\x0f\x09\x01\x01\x02\0\0\x02\0\x07\0"sv,        // fewer tags than it says
             "\x02\x01\x0f\x0b\x01\x02\x02\0\0\x09\0\x01\0\x07\0"sv,  // an item's tags past the end
             "\x02\x01\x0f\x0b\x01\x01\x02\0\0\x02\0\x07\0\x07\0"sv,  // one tag twice
             "\x02\x01\x03\x00"sv,                                    // a fragment with no entries
             "\x02\x01\x03\x05\xff\xff\xff\xff\x0f"sv,                // an item past the range
             "\x02\x01\x03\x06\x01\x00\xff\xff\xff\x07"sv,            // a run of millions
             "\x02\x01\x1a\x06\0\0\x01\x01\0\0"sv,                    // one pair twice
             "\x02\x01\x0e\x08\x01\x02\0\0\x01\0\x02x"sv,             // fewer texts than it says
             "\x02\x01\x0e\x0a\x01\x01\0\0\x02\0\0\x02x\x02"sv,       // a tail that is not there
         }) {
        EXPECT_THAT(refusal_of([&] {
                        std::vector<Entry> entries;
                        FragmentReader fragments(block);
                        for (Fragment fragment; fragments.next(fragment);) {
                            decode(fragment, entries);
                        }
                    }),
                    StartsWith("XX001"));
    }
}

}  // namespace
}  // namespace tagging
