// The small formats: an item's taggings, events and cursors; and the order of bytes.
#include <gmock/gmock.h>

#include <random>

#include "core/base/bytes.h"
#include "core/base/json.h"
#include "core/query/cursor.h"
#include "core/records/event.h"
#include "refusal.h"

namespace tagging {
namespace {

using testing::StartsWith;
using namespace std::string_literals;

// Stored data must stay readable, so these bytes may never change their meaning.
TEST(Taggings, HaveAPinnedFormat) {
    const std::vector<Tagging> taggings = {
        {300, Source::User, Standing::Active, 5, "ann", {}},
        {2, Source::Admin, Standing::Active, 5, "ann", {}},
        {3, Source::Model, Standing::Rejected, 4, {}, 0.5},
    };
    const std::string packed =
        "\x01"
        "\x60\xac\x02\x0a\x03"
        "ann"
        "\x01\x02"
        "\xba\x03\x01\x3f\xe0\0\0\0\0\0\0"s;
    EXPECT_EQ(pack_taggings(taggings), packed);
    EXPECT_EQ(unpack_taggings(packed), taggings);
    EXPECT_THAT(refusal_of([&] { unpack_taggings(packed.substr(0, packed.size() - 1)); }),
                StartsWith("XX001"));
}

TEST(Taggings, KeepTheirSpellings) {
    const std::vector<Tagging> taggings = {
        {1, Source::User, Standing::Active, 0, {}, {}, "a_b"},
        {2, Source::User, Standing::Active, 0, {}, {}},
        {3, Source::User, Standing::Active, 0, {}, {}, ""},
    };
    const std::string packed =
        "\x01"
        "\x03\x03"
        "a_b"
        "\x80\x01"
        "\x80\x02"
        "\x07\x80\x03"s;
    EXPECT_EQ(pack_taggings(taggings), packed);
    EXPECT_EQ(unpack_taggings(packed), taggings);
    EXPECT_THAT(refusal_of([&] { unpack_taggings("\x01\x07\x07\x80\x03"); }), StartsWith("XX001"));
    EXPECT_THAT(refusal_of([&] { unpack_taggings("\x01\x07"); }), StartsWith("XX001"));
}

TEST(Events, HaveAPinnedFormat) {
    EventPacker packer;
    packer.add({.kind = "k", .item = "i", .detail = "{}"});
    packer.add({.kind = "k",
                .item = "i",
                .tag = "t",
                .actor = "",
                .tagging = TaggingDetail{7, "T", "", true, Source::Admin, "s", {}, 3, {}}});
    EXPECT_EQ(packer.packed(),
              "\x01"
              "\x81\x03\x02i\x02k\x03{}"
              "\xde\x0e\x02t\x01\x02T\x01\0\x02s\x0d\x06\x07"s);

    EventPacker again;
    unpack_events(packer.packed(), [&](const Event& event) { again.add(event); });
    EXPECT_EQ(again.count(), 2);
    EXPECT_EQ(again.packed(), packer.packed());
}

TEST(Cursor, ReadsBackWhatItsSortNeeds) {
    EXPECT_EQ(parse_cursor(Sort::Newest, format_cursor(Sort::Newest, {70000})).item, 70000);
    EXPECT_EQ(parse_cursor(Sort::Tagged, format_cursor(Sort::Tagged, {1, -5})).time, -5);
    EXPECT_EQ(parse_cursor(Sort::Key, format_cursor(Sort::Key, {.text = "post:é"})).text, "post:é");
    const Cursor read = parse_cursor(Sort::Field, format_cursor(Sort::Field, {7, -5, "open", 0, 300}), 300);
    EXPECT_EQ(std::tie(read.item, read.time, read.text, read.number), std::tuple(7, -5, "open", 0));
}

TEST(Cursor, RefusesOneThatIsCutShortAlteredOrOfAnotherSort) {
    const std::string cursor = format_cursor(Sort::Key, {.text = "post:1"});
    for (size_t place = 0; place < cursor.size(); ++place) {
        std::string altered = cursor;
        altered[place] = altered[place] == '1' ? '2' : '1';
        EXPECT_THAT(refusal_of([&] { parse_cursor(Sort::Key, altered); }), StartsWith("22023"));
        EXPECT_THAT(refusal_of([&] { parse_cursor(Sort::Key, cursor.substr(0, place)); }),
                    StartsWith("22023"));
    }
    EXPECT_THAT(refusal_of([&] { parse_cursor(Sort::Newest, cursor); }),
                StartsWith("22023 cursor belongs to another sort order"));
}

TEST(SameText, SeesADifferenceAnywhereAtAnyLength) {
    for (std::string text; text.size() < 20; text.push_back('a')) {
        EXPECT_TRUE(same_text(text, std::string(text)));
        EXPECT_FALSE(same_text(text, text + 'a'));
        for (size_t place = 0; place < text.size(); ++place) {
            EXPECT_FALSE(same_text(text, std::string(text).replace(place, 1, "b")));
        }
    }
}

TEST(Json, KeepsTextAsText) {
    EXPECT_EQ(JsonObject()
                  .add("a", "\"\\\né")
                  .add("b", std::vector{1.5, 2.0})
                  .add("c", std::optional<bool>())
                  .add("d", JsonObject())
                  .text(),
              R"({ "a":"\u0022\u005c\u000aé","b":[1.5,2],"c":null,"d":{}})");
}

// Each pair is alike up to some place. The vectors have no spare byte, so ASan sees a read past the end.
TEST(Bytes, AreOrderedAsStringsAre) {
    constexpr size_t kLongest = 40;
    constexpr std::string_view kEdgeBytes("\0\x01\x7f\x80\xff", 5);
    std::mt19937 random(1);
    const auto draw = [&](size_t size) {
        std::vector<char> bytes(size);
        for (char& byte : bytes) {
            byte = random() % 2 == 0 ? kEdgeBytes[random() % kEdgeBytes.size()] : static_cast<char>(random());
        }
        return bytes;
    };
    for (size_t left_size = 0; left_size <= kLongest; ++left_size) {
        for (size_t right_size = 0; right_size <= kLongest; ++right_size) {
            for (size_t alike = 0; alike <= std::min(left_size, right_size); ++alike) {
                const std::vector<char> left_bytes = draw(left_size);
                std::vector<char> right_bytes = draw(right_size);
                std::copy_n(left_bytes.begin(), alike, right_bytes.begin());
                const std::string_view left(left_bytes.data(), left_size);
                const std::string_view right(right_bytes.data(), right_size);
                ASSERT_TRUE(order_of(left, right) == (left <=> right))
                    << testing::PrintToString(left) << " against " << testing::PrintToString(right);
            }
        }
    }
}

}  // namespace
}  // namespace tagging
