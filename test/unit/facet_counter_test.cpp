#include "core/index/facet_counter.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "core/index/block.h"
#include "refusal.h"

namespace tagging {
namespace {

constexpr TagId kHighestTag = 70000;
constexpr ChunkIndex kChunk = 2;

// Stretches of items with few tags, with none, with wide ids, and with more than a block holds.
std::set<Entry> random_taggings(std::mt19937& random) {
    std::set<Entry> taggings;
    for (ItemNumber item = first_item_of(kChunk) + 40; item < first_item_of(kChunk) + 6000; ++item) {
        item += random() % 50 == 0 ? static_cast<ItemNumber>(random() % 200) : 0;
        const uint32_t tags = item / 1000 % 3 == 0 ? kHighestTag : 3000;
        for (uint32_t left = random() % 400 == 0 ? 2000 : random() % 11; left > 0; --left) {
            taggings.insert({item, static_cast<int64_t>(random() % tags + 1)});
        }
    }
    return taggings;
}

// As ForwardChunk::fill takes them.
std::string fragments_of(const std::set<Entry>& taggings) {
    BlockWriter writer;
    writer.add(list_key(ListKind::Forward, kChunk), std::vector(taggings.begin(), taggings.end()));
    std::string fragments;
    for (const Block& block : writer.finish()) {
        FragmentReader reader(block.bytes);
        for (Fragment fragment; reader.next(fragment);) {
            put_text(fragments, fragment.encoded);
        }
    }
    return fragments;
}

// Adds some taggings and takes some away, and returns those changes.
std::vector<Entry> change_some(std::mt19937& random, std::set<Entry>& taggings) {
    std::set<Entry> changes;
    for (const Entry tagging : taggings) {
        if (random() % 100 == 0) {
            changes.insert(tagging);
            changes.insert({tagging.major + static_cast<int64_t>(random() % 90) - 30, tagging.minor});
        }
    }
    for (const Entry change : changes) {
        if (taggings.erase(change) == 0) {
            taggings.insert(change);
        }
    }
    return {changes.begin(), changes.end()};
}

void expect_counts(const FacetCounts& counts, const std::set<Entry>& taggings,
                   std::span<const ItemNumber> items) {
    std::vector<int32_t> expected(kHighestTag + 1);
    for (const auto [item, tag] : taggings) {
        expected[tag] += std::ranges::binary_search(items, item) ? 1 : 0;
    }
    std::vector<int32_t> found = counts.by_tag;
    found.resize(std::max(found.size(), expected.size()));
    EXPECT_TRUE(found == expected);
    if (counts.few) {
        for (const TagId tag : *counts.few) {
            expected[tag] = 0;
        }
        EXPECT_EQ(std::ranges::max(expected), 0);
    }
}

TEST(FacetCounter, CountsInPlaceAndFromACopy) {
    std::mt19937 random(1);
    std::set<Entry> taggings = random_taggings(random);
    const std::string fragments = fragments_of(taggings);
    ForwardChunk copy;
    copy.fill(fragments, change_some(random, taggings));
    copy.apply(change_some(random, taggings));
    ASSERT_TRUE(copy.at_hand());

    for (const uint32_t one_in : {1, 3, 100, 2000}) {
        std::vector<ItemNumber> items;
        for (ItemNumber item = first_item_of(kChunk); item < first_item_of(kChunk) + 7000; ++item) {
            if (random() % one_in == 0) {
                items.push_back(item);
            }
        }
        FacetCounter from_copy;
        from_copy.add_chunk(items, copy);
        expect_counts(std::move(from_copy).finish(), taggings, items);

        FacetCounter in_place;
        in_place.start_chunk(items, copy.changes());
        for (const ForwardFragment& fragment : copy.fragments()) {
            const auto held = std::ranges::lower_bound(items, fragment.first_item());
            if ((held != items.end() && *held <= fragment.last_item()) || random() % 2 == 0) {
                in_place.add(fragment);
            }
        }
        expect_counts(std::move(in_place).finish(), taggings, items);
    }
}

TEST(FacetCounter, CountsAnItemOnceForEachAncestor) {
    const AncestorTable::Find find = [](TagId tag) {
        std::vector<TagId> ancestors;
        for (TagId above = tag / 2; tag % 3 != 0 && above > 0; above /= 2) {
            ancestors.push_back(above);
        }
        return ancestors;
    };
    std::mt19937 random(2);
    std::set<Entry> taggings = random_taggings(random);
    ForwardChunk copy;
    const std::string fragments = fragments_of(taggings);
    copy.fill(fragments, change_some(random, taggings));
    for (const auto [item, tag] : std::set(taggings)) {
        std::ranges::for_each(find(static_cast<TagId>(tag)), [&, one = item](TagId above) {
            taggings.insert({one, above});
        });
    }

    AncestorTable table;
    std::vector<TagId> buffer;
    const auto expand = [&](std::span<const TagId> stream) { return table.expand(stream, find, buffer); };
    for (const ItemNumber step : {1, 500}) {
        std::vector<ItemNumber> items;
        for (ItemNumber item = first_item_of(kChunk); item < first_item_of(kChunk) + 7000; item += step) {
            items.push_back(item);
        }
        FacetCounter from_copy(expand);
        from_copy.add_chunk(items, copy);
        expect_counts(std::move(from_copy).finish(), taggings, items);

        FacetCounter in_place(expand);
        in_place.start_chunk(items, copy.changes());
        std::ranges::for_each(copy.fragments(), [&](const ForwardFragment& one) { in_place.add(one); });
        expect_counts(std::move(in_place).finish(), taggings, items);
    }
}

TEST(FacetCounter, RefusesATagPastTheRange) {
    ForwardChunk copy;
    copy.fill(fragments_of({{first_item_of(kChunk), UINT32_MAX}}), {});
    FacetCounter counter;
    counter.add_chunk(std::vector{first_item_of(kChunk)}, copy);
    EXPECT_THAT(refusal_of([&] { std::move(counter).finish(); }), testing::StartsWith("XX001"));
}

TEST(ForwardChunk, IsDroppedOnceItsChangesPileUp) {
    ForwardChunk copy;
    copy.fill({}, {});
    for (int64_t item = 0; item < 2000; ++item) {
        copy.apply(std::vector<Entry>{{item, 1}});
    }
    EXPECT_FALSE(copy.at_hand());
    EXPECT_EQ(copy.bytes(), 0U);
}

}  // namespace
}  // namespace tagging
