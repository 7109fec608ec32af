#include "core/tagset/tagset.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "core/tagset/common_tags.h"
#include "core/tagset/pair_keys.h"
#include "core/tagset/tag_list.h"
#include "core/tagset/tagquery.h"
#include "refusal.h"

namespace tagging {
namespace {

using testing::StartsWith;
using Strings = std::set<std::string>;

std::string stored(std::string_view text) {
    TagSetBuilder builder;
    read_tag_list(text, [&builder](std::string_view name) { builder.add_name(name); });
    return builder.finish();
}

std::string stored(const Strings& slugs) {
    TagSetBuilder builder;
    for (const std::string& slug : slugs) {
        builder.add_slug(slug);
    }
    return builder.finish();
}

std::string numbered(int first, int last) {
    std::string list;
    for (int number = first; number <= last; ++number) {
        list += concat("t", number, ",");
    }
    return list;
}

Strings random_tags(std::mt19937& random, size_t most) {
    Strings tags;
    for (size_t left = random() % (most + 1); left > 0; --left) {
        tags.insert(concat("t", random() % 24));
    }
    return tags;
}

TEST(TagList, ReadsArraysAndPlainLists) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"Node.js, C++", "{c++,nodejs}"},
        {"tea，rice,soup", "{rice,soup,tea}"},
        {"ice cream", "{ice-cream}"},
        {" , a,,\u200B, ", "{a}"},
        {"", "{}"},
        {" { } ", "{}"},
        {"node js, NodeJS", "{node-js}"},
        {R"("Paris, Texas" , 5" disk, "a" b)", "{5-disk,a-b,paris-texas}"},
        {R"({ "a,b" , c\,d, NULL, "null", e，f })", R"({a-b,c-d,e-f,"null"})"},
        {R"({new york,"\"","\\",",","{}"})", R"({"\"",",","\\",new-york,"{}"})"},
        {"1-2 a b-3, -1, -_-", "{-1,-_-,1-2-a-b-3}"},
    };
    for (const auto& [text, printed] : cases) {
        EXPECT_EQ(format_tag_list(TagSet(stored(text))), printed);
        EXPECT_EQ(stored(printed), stored(text));
    }
}

TEST(TagList, RefusesMalformedArrays) {
    for (const char* text : {"{", "{a", "{a,", "{a}b", "{\"a}", "{\"a\"b}", "{a\"b\"}", "{{a}}", "{a\\"}) {
        EXPECT_THAT(refusal_of([&] { stored(text); }), StartsWith("22P02 syntax error at position")) << text;
    }
}

TEST(TagSet, KeepsLongSlugs) {
    const std::string slug = repeated("𠀀𠀀-", 84) + "end";
    EXPECT_EQ(TagSet(stored(slug)).begin()->slug(), slug);
}

TEST(TagSet, CountsDistinctTagsAgainstItsLimit) {
    const std::string full = stored("T 1," + repeated(numbered(1, 10000), 3));
    EXPECT_EQ(TagSet(full).size(), 10000);
    EXPECT_EQ(TagSet(full).begin()->slug(), "t-1");
    EXPECT_THAT(refusal_of([] { stored(numbered(0, 10000)); }), StartsWith("54000"));
    EXPECT_THAT(refusal_of([&] { union_of(TagSet(full), TagSet(stored("more"))); }), StartsWith("54000"));
}

TEST(TagSet, RefusesAnotherVersion) {
    EXPECT_THAT(refusal_of([] { return TagSet("\x02"); }), StartsWith("XX001"));
}

TEST(TagSet, AgreesWithTheStandardLibrary) {
    std::mt19937 random(2);
    for (int round = 0; round < 3000; ++round) {
        const Strings one = random_tags(random, 20);
        const Strings other = random_tags(random, 4);
        Strings either;
        Strings both;
        Strings only;
        std::ranges::set_union(one, other, std::inserter(either, either.end()));
        std::ranges::set_intersection(one, other, std::inserter(both, both.end()));
        std::ranges::set_difference(one, other, std::inserter(only, only.end()));

        const std::string left_bytes = stored(one);
        const std::string right_bytes = stored(other);
        const TagSet left(left_bytes);
        const TagSet right(right_bytes);
        ASSERT_EQ(contains(left, right), both == other);
        ASSERT_EQ(overlaps(left, right), !both.empty());
        ASSERT_EQ(compare(left, right) <=> 0, one <=> other);
        ASSERT_EQ(union_of(left, right), stored(either));
        ASSERT_EQ(intersection_of(left, right), stored(both));
        ASSERT_EQ(difference_of(left, right), stored(only));
    }
}

TEST(PairKeys, DecideContainmentForSetsOfAnySize) {
    std::mt19937 random(3);
    for (int round = 0; round < 1000; ++round) {
        const Strings tags = random_tags(random, 80);
        const Strings wanted = round % 4 == 0 ? tags : random_tags(random, 5);
        if (wanted.empty()) {
            continue;
        }
        const std::string list = stored(random_tags(random, 80));
        const std::optional<TagSet> common = round % 3 == 0 ? std::nullopt : std::optional(TagSet(list));
        Strings keys = tags;
        for (const std::string& key : pair_keys_of(TagSet(stored(tags)), common)) {
            keys.insert(key);
        }
        const std::string query =
            pack_query(with_pair_keys(query_of_set(Query::Kind::And, TagSet(stored(wanted))), common));
        ASSERT_EQ(TagQuery(query).matches(TagSet(stored(keys))), std::ranges::includes(tags, wanted));
    }
}

// Indexes on disk hold these keys.
TEST(PairKeys, AreThoseOfTheListedTags) {
    using testing::ElementsAre;
    const std::string list = stored("x, z, other, " + numbered(1, 17));
    const TagSet common(list);
    EXPECT_THAT(pair_keys_of(TagSet(stored("z, y, x")), std::nullopt),
                ElementsAre("\1x\1y", "\1x\1z", "\1y\1z"));
    EXPECT_THAT(pair_keys_of(TagSet(stored("z, y, x")), common), ElementsAre("\1x\1z"));
    EXPECT_THAT(pair_keys_of(TagSet(stored("x, z, " + numbered(20, 50))), common), ElementsAre("\1x\1z"));
    EXPECT_EQ(pair_keys_of(TagSet(stored(numbered(2, 50))), common).size(), 16 * 15 / 2);
    const std::vector<std::string> marked = pair_keys_of(TagSet(stored(numbered(1, 50))), common);
    ASSERT_EQ(marked.size(), 17);
    EXPECT_EQ(marked.front(), "\2t1");
}

TEST(CommonTags, FindsCommonTagsAmongMoreThanItCanTrack) {
    CommonTags counter(2);
    for (int row = 0; row < 3000; ++row) {
        counter.add(TagSet(
            stored(concat("once", row, row % 2 == 0 ? ", Half Of" : "", row % 10 == 0 ? ", a tenth" : ""))));
    }
    const std::vector<CommonTags::Count> common = counter.most_common();
    ASSERT_EQ(common.size(), 2);
    EXPECT_EQ(concat(common[0].slug, " ", common[0].sets), "a-tenth 300");
    EXPECT_EQ(concat(common[1].slug, " ", common[1].sets), "half-of 1500");
}

}  // namespace
}  // namespace tagging
