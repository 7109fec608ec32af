#include "core/index/block.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "core/index/changes.h"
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
            tallies_[list][{change.major, 0}] += change.minor;
        } else {
            tallies_[list][change] ^= 1;
        }
    }

    [[nodiscard]] Lists lists() const {
        Lists lists;
        for (const auto& [list, tallies] : tallies_) {
            for (const auto& [entry, tally] : tallies) {
                if (tally != 0) {
                    lists[list].push_back(shape_of(list) == Shape::Counts ? Entry{entry.major, tally}
                                                                          : entry);
                }
            }
        }
        return lists;
    }

  private:
    std::map<std::string, std::map<Entry, int64_t>> tallies_;
};

// A few long lists and many short ones, of each shape, dense enough for runs and for changes to cancel.
std::pair<std::string, Entry> random_change(std::mt19937& random) {
    const auto list = static_cast<int32_t>(random() % 2 == 0 ? random() % 2 : random() % 300);
    const auto below = [&](uint32_t limit) { return static_cast<int64_t>(random() % limit); };
    switch (random() % 4) {
        case 0:
            return {list_key(ListKind::Tag, list), {below(list == 0 ? 1500 : 2'000'000'000)}};
        case 1:
            return {list_key(ListKind::Timeline, list), {(below(40) - 20) * 1'000'000'000'000, below(90)}};
        case 2:
            return {list_key(ListKind::Forward, list),
                    {below(list == 0 ? 900 : 65536), below(list == 1 ? 70000 : 9)}};
        default:
            return {list_key(ListKind::ScopeUsage, std::to_string(list)), {below(900), below(2) * 2 - 1}};
    }
}

Lists read_all(Backlog& backlog) {
    Lists lists;
    backlog.for_each_list({}, [&](std::string_view list, std::vector<Entry>& entries) {
        EXPECT_TRUE(lists.empty() || lists.rbegin()->first < list);
        lists[std::string(list)] = entries;
    });
    return lists;
}

TEST(Backlog, AddsUpChangesInAnyOrder) {
    std::mt19937 random(1);
    Oracle oracle;
    Backlog backlog;
    for (int round = 0; round < 12; ++round) {
        Changes changes;
        for (int i = 0; i < 1500; ++i) {
            const auto [list, change] = random_change(random);
            if (kind_of(list) != ListKind::ScopeUsage && i % 3 != 0) {
                changes.add(kind_of(list), number_in(list), change);
            } else {
                changes.add(list, change);
            }
            oracle.add(list, change);
        }
        const Backlog taken = changes.take();
        for (const std::string& block : taken.blocks()) {
            backlog.add(block);
        }
        if (round % 4 == 3) {
            ASSERT_EQ(read_all(backlog), oracle.lists());
        }
    }
    const std::string list = list_key(ListKind::Tag, 1);
    EXPECT_EQ(backlog.changes_to(list), oracle.lists().at(list));
    EXPECT_THAT(backlog.changes_to(list_key(ListKind::Tag, 301)), ElementsAre());
}

TEST(Changes, AreEncodedAsTheyPileUp) {
    constexpr int64_t kItems = 150'000;
    Changes changes;
    for (int64_t item = 1; item <= kItems; ++item) {
        changes.add(ListKind::Usage, {item % 3, 1});
    }
    EXPECT_EQ(changes.take().changes_to(list_key(ListKind::Usage)),
              (std::vector<Entry>{{0, kItems / 3}, {1, kItems / 3}, {2, kItems / 3}}));
}

TEST(Changes, ThatUndoEachOtherLeaveNothing) {
    Changes changes;
    for (const int64_t sign : {1, -1}) {
        changes.add(list_key(ListKind::All), {7});
        changes.add(list_key(ListKind::Usage), {7, sign});
    }
    EXPECT_TRUE(changes.take().blocks().empty());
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

// Stored data must stay readable, so these bytes may never change their meaning.
TEST(Block, HasAPinnedFormat) {
    BlockWriter writer;
    writer.add(list_key(ListKind::Tag, 5), std::vector<Entry>{{1}, {2}, {3}, {4}, {300}});
    writer.add(list_key(ListKind::Activity), std::vector<Entry>{{-1, 9}, {2, 8}});
    writer.add(list_key(ListKind::Usage), std::vector<Entry>{{5, 2}, {6, -1}});
    writer.add(list_key(ListKind::Forward, 0), std::vector<Entry>{{3, 1}, {3, 258}, {5, 7}, {90, 65536}});
    using namespace std::string_literals;
    EXPECT_EQ(writer.finish().at(0).bytes,
              "\x01"
              "\x05\x01\0\0\0\x05\x05\x01\0\x03\xa8\x02"
              "\x01\x42\x04\x01\x12\x03\x01"
              "\x01\x81\x04\x0a\x04\x01\x01"
              "\x05\xc1\0\0\0\0\x11\x03\x03\x02\0\0\x02\0\x02\0\x03\0\x01\0\x02\x01\x07\0"
              "\x05\xc1\0\0\0\0\x0b\x5a\x01\x04\0\0\x01\0\0\0\x01\0"s);
}

TEST(Block, RefusesWhatNoWriterMakes) {
    using namespace std::string_view_literals;
    for (const std::string_view block : {
             "\x02"sv,                                                // another format
             "\x01\x05\x01"sv,                                        // a key cut short
             "\x01\x01\xc1\x09\x01\x01\x03\0\0\x01\0\x07\0"sv,        // tags of three bytes
             "\x01\x01\xc1\x09\x01\x01\x02\0\0\x02\0\x07\0"sv,        // fewer tags than it says
             "\x01\x01\xc1\x0b\x01\x02\x02\0\0\x09\0\x01\0\x07\0"sv,  // an item's tags past the end
             "\x01\x01\xc1\x0b\x01\x01\x02\0\0\x02\0\x07\0\x07\0"sv,  // one tag twice
             "\x01\x01\x02\x00"sv,                                    // a fragment with no entries
             "\x01\x01\x02\x05\xff\xff\xff\xff\x0f"sv,                // an item past the range
             "\x01\x01\x02\x06\x01\x00\xff\xff\xff\x07"sv,            // a run of millions
             "\x01\x01\x42\x04\x00\x00\x00\x00"sv,                    // one pair twice
         }) {
        EXPECT_THAT(refusal_of([&] {
                        Backlog backlog;
                        backlog.add(std::string(block));
                        read_all(backlog);
                    }),
                    StartsWith("XX001"));
    }
}

}  // namespace
}  // namespace tagging
