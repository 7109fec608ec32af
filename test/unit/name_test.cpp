#include "core/names/name.h"

#include <gmock/gmock.h>

#include <random>

#include "refusal.h"

namespace tagging {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::MatchesRegex;
using Pairs = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kScotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F";
constexpr const char* kWales = "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F";

std::string identity_of_name(std::string_view name) {
    return identity_of(slug_of(name));
}

void expect_slugs(const Pairs& cases) {
    for (const auto& [name, slug] : cases) {
        EXPECT_EQ(slug_of(name), slug) << name;
        EXPECT_EQ(slug_of(slug), slug);
    }
}

TEST(Slug, FoldsCaseAndWidthButKeepsMarks) {
    expect_slugs({{"Straße", "strasse"},
                  {"İzmir", "izmir"},
                  {"I\u0307zmir", "izmir"},
                  {"Café", "café"},
                  {"Łąka", "łąka"},
                  {"Книга", "книга"},
                  {"ｊａｚｚ", "jazz"},
                  {"日本語", "日本語"}});
}

TEST(Slug, JoinsWordsWithOneHyphen) {
    expect_slugs({{"machine learning", "machine-learning"},
                  {"  Machine   Learning ", "machine-learning"},
                  {"node js", "node-js"},
                  {"snake_case", "snake-case"},
                  {"CI/CD", "ci-cd"},
                  {"Mercury (planet)", "mercury-planet"},
                  {"-england-", "england"},
                  {"a\tb\r\nc", "a-b-c"},
                  {"Paris, Texas", "paris-texas"},
                  {"【新】本", "新-本"},
                  {"1..5", "1-5"}});
}

TEST(Slug, DropsPunctuationThatTellsNothingApart) {
    expect_slugs({{"Node.JS", "nodejs"},
                  {"ASP.NET", "aspnet"},
                  {"#Summer", "summer"},
                  {"##1", "1"},
                  {"children's books", "childrens-books"},
                  {"¿Qué?", "qué"},
                  {"«mot»", "mot"},
                  {"…and more", "and-more"},
                  {"don´t", "dont"},
                  {"e'\u0301", "é"}});
}

TEST(Slug, KeepsPunctuationThatDoes) {
    expect_slugs({{"C++", "c++"},
                  {"C#", "c#"},
                  {".NET", ".net"},
                  {".NET Core", ".net-core"},
                  {"Visual Basic .NET", "visual-basic-.net"},
                  {"Python 3.10", "python-3.10"},
                  {"R&B", "r&b"},
                  {"Priority : High", "priority:high"},
                  {"role::program", "role::program"},
                  {"-1", "-1"},
                  {"−0.5", "-0.5"},
                  {"-.5", "-.5"},
                  {"score: -1", "score:-1"},
                  {"50%", "50%"},
                  {"🎲", "🎲"},
                  {"#\uFE0F\u20E3", "#\u20E3"},
                  {kWales, kWales}});
}

TEST(Slug, KeepsTheFinalMinusOfAShortName) {
    expect_slugs({{"A-", "a-"},
                  {"AA-", "aa-"},
                  {"BBB-", "bbb-"},
                  {"5-", "5-"},
                  {" O− ", "o-"},
                  {"AB–", "ab-"},
                  {"Ｂ－", "b-"},
                  {"Cl⁻", "cl-"},
                  {"#A-", "a-"},
                  {"(A-)", "a-"},
                  {"Отл-", "отл-"}});
    expect_slugs({{"java-", "java"},
                  {"A -", "a"},
                  {"A_", "a"},
                  {"-gr-", "gr"},
                  {"a--", "a"},
                  {"u-s-", "u-s"},
                  {"a b-", "a-b"},
                  {"c++-", "c++"},
                  {"x:a-", "x:a"},
                  {"ねこ〜", "ねこ"}});
}

TEST(Slug, OfPunctuationAloneKeepsIt) {
    expect_slugs(
        {{"^_^", "^_^"}, {"!!!", "!!!"}, {"( ^_^ )", "(^_^)"}, {"-", "-"}, {"#", "#"}, {"！？", "!?"}});
}

TEST(Identity, IsSharedBySpellingsOfOneTag) {
    const Pairs same = {{"Node.js", "node js"},
                        {"nodejs", "NODE-JS"},
                        {"Backend", "backend "},
                        {"hip hop", "HipHop"},
                        {"Wi-Fi", "wifi"},
                        {"html 5", "HTML5"},
                        {"café", "cafe\u0301"},
                        {"ｶﾞｽ", "ガス"},
                        {"gross", "groß"},
                        {"ΟΔΟΣ", "οδος"},
                        {"α\u0301\u0345", "α\u0345\u0301"},
                        {"☀\uFE0F", "☀"},
                        {"red\u00A0fox", "red fox"},
                        {"soft\u00ADware", "software"},
                        {"\uFEFFnews", "news"},
                        {"rock – pop", "rock-pop"},
                        {"don’t", "don't"},
                        {"＃git", "git"},
                        {"أدب_عربي", "أدب-عربي"},
                        {"Yahoo!", "yahoo"},
                        {"U.S.A.", "usa"},
                        {"R & B", "r&b"}};
    for (const auto& [one, other] : same) {
        EXPECT_EQ(identity_of_name(one), identity_of_name(other));
    }
}

TEST(Identity, TellsRealTagsApart) {
    const Pairs different = {{"c", "c++"},        {"c", "c#"},
                             {"c++", "c#"},       {"f", "F#"},
                             {".net", "net"},     {"a*", "a"},
                             {"1.5", "15"},       {"1-5", "15"},
                             {"١-٥", "١٥"},       {"v1.10", "v11.0"},
                             {"-1", "1"},         {"score:-1", "score:1"},
                             {"猫", "犬"},        {"दिन", "दान"},
                             {"ข้าว", "ข่าว"},      {"バス", "パス"},
                             {"バス", "ハス"},    {"sąd", "sad"},
                             {"côte", "cote"},    {"🇫🇷", "🇯🇵"},
                             {kScotland, kWales}, {kWales, "🏴"},
                             {"^_^", ">_<"},      {"-_-", "_"},
                             {"-", "--"},         {"priority:high", "priority high"},
                             {"$5", "5"},         {"<3", "3"},
                             {"A-", "A"},         {"A-", "A+"}};
    for (const auto& [one, other] : different) {
        EXPECT_NE(identity_of_name(one), identity_of_name(other));
    }
}

TEST(Name, IsRefusedWithItsCause) {
    const Pairs refused = {{"", "22P02.*nothing visible."},
                           {"   ", "22P02.*nothing visible."},
                           {"\u200B", "22P02.*nothing visible."},
                           {"\u3164", "22P02.*nothing visible."},
                           {"\u2800", "22P02.*nothing visible."},
                           {"a\ab", "22P02.*control character U.0007."},
                           {"a\u009Fb", "22P02.*control character U.009F."},
                           {"a\u0378", "22P02.*U.0378.*does not know."},
                           {"a\U000E0FFF", "22P02.*U.E0FFF.*does not know."},
                           {"\U0001F2FF", "22P02.*does not know."},
                           {std::string(256, 'x'), "22001.*256 characters.*255."},
                           {repeated("ß", 128), "22001.*256 characters.*255."},
                           {"a" + std::string(4096, ' '), "22001.*4097 bytes.*4096."}};
    for (const auto& each : refused) {
        EXPECT_THAT(refusal_of([&] { slug_of(each.first); }), MatchesRegex(each.second));
        EXPECT_EQ(try_slug_of(each.first), std::nullopt);
    }
    EXPECT_EQ(try_slug_of("a\xC3"), std::nullopt);
}

TEST(Name, IsAcceptedAtItsLimits) {
    EXPECT_EQ(slug_of(repeated("🎲", 255)), repeated("🎲", 255));
    EXPECT_EQ(slug_of("a" + std::string(4095, ' ')), "a");
    EXPECT_EQ(slug_of("\U0001FAFF"), "\U0001FAFF") << "an emoji yet to come";
}

TEST(Name, IsTrimmedForDisplay) {
    EXPECT_EQ(trim_name("\uFEFF Node  js\u00A0\u200B\n"), "Node  js");
    EXPECT_EQ(trim_name(" ☀\uFE0F "), "☀\uFE0F");
    EXPECT_EQ(trim_name(kWales), kWales);
    EXPECT_TRUE(is_blank(" \u3164\uFE0F\u2800"));
    EXPECT_FALSE(is_blank("\a"));
}

TEST(Prefix, MatchesIdentities) {
    EXPECT_EQ(Prefix::of_typed("Machine L").identity, "machinel");
    EXPECT_EQ(Prefix::of_typed("Priority: ").identity, "priority:");
    EXPECT_EQ(Prefix::of_typed("Node.").identity, "node");
    EXPECT_EQ(Prefix::of_typed("Python 3.").identity, "python3");
    EXPECT_EQ(Prefix::of_slug(prefix_slug_of("Python 3.")).identity, "python3.");
    EXPECT_EQ(Prefix::of_typed(" ").identity, "");
}

// Those of the names that a typed prefix matches.
std::vector<std::string> under(std::string_view typed, std::vector<std::string> names) {
    std::erase_if(names,
                  [&](const auto& name) { return !Prefix::of_typed(typed).matches(slug_of(name), name); });
    return names;
}

TEST(Prefix, ThatEndsInASeparatorMatchesWholeWords) {
    for (const char* typed :
         {"art/", "Art-", "art_", "art ", "art - ", "[art]", "ａｒｔ／", "a-r-t–", "(art-)"}) {
        EXPECT_THAT(under(typed, {"art-oil", "ar-t-2", "artist", "artoil", "art"}),
                    ElementsAre("art-oil", "ar-t-2"))
            << typed;
    }
    EXPECT_THAT(under("v1-", {"v1-2", "v1-beta", "v10-2", "v1.2"}), ElementsAre("v1-2", "v1-beta"));
    EXPECT_THAT(under("art\r\n", {"artist"}), ElementsAre("artist"));
    EXPECT_THAT(under("Priority: ", {"priority:high"}), ElementsAre("priority:high"));
    EXPECT_THAT(under("-_", {"-_-"}), ElementsAre("-_-"));
    EXPECT_THAT(under("-", {"-1"}), ElementsAre("-1"));
}

TEST(Prefix, ThatEndsInADotMatchesWholeWords) {
    EXPECT_THAT(under("Env．", {"ENV.prod", "env test", "envoy", "envoy.io", "env"}),
                ElementsAre("ENV.prod", "env test"));
    EXPECT_THAT(under("python 3.", {"python-3.10", "python-3.x", "python-30", "python-3-1", "python3"}),
                ElementsAre("python-3.10", "python-3.x"));
    EXPECT_THAT(under(".", {".net", "net"}), ElementsAre(".net"));
}

TEST(Prefix, TellsWhetherItEndsInASeparator) {
    for (const char* typed : {"art/", "P-", "priority:", "env.", "v1.", "art "}) {
        EXPECT_TRUE(Prefix::of_typed(typed).ends_in_separator()) << typed;
    }
    for (const char* typed : {"", "art", "c++", "a:b", "-"}) {
        EXPECT_FALSE(Prefix::of_typed(typed).ends_in_separator()) << typed;
    }
}

TEST(SpellingKey, IgnoresOnlyCaseWidthAndSpacing) {
    EXPECT_EQ(spelling_key_of(" Ｊson.NET "), "json.net");
    EXPECT_EQ(spelling_key_of("İyi \u00A0 Gün"), "iyi gün");
}

TEST(Name, KeepsItsLawsOnRandomText) {
    const std::vector<std::string> views = {
        "a",      "I",      "e",      "1",      "٢",      ".",      ".",      "-",      "-",     " ",
        ":",      "#",      "'",      "_",      "+",      "=",      "!",      "–",      "。",    "´",
        "¨",      "İ",      "ß",      "…",      "ᄀ",     "ᅡ",     "ﾞ",      "カ",     "🏴",  kWales,
        "\u0301", "\u0307", "\u0323", "\u0338", "\u0345", "\u200D", "\u20E3", "\u00A0", "\u2800"};
    std::mt19937 random(1);
    std::string previous = "a";
    for (int round = 0; round < 40000; ++round) {
        std::string name;
        for (size_t left = 1 + random() % 7; left > 0; --left) {
            name += views[random() % views.size()];
        }
        const std::optional<std::string> slug = try_slug_of(name);
        ASSERT_EQ(is_blank(name), !slug) << name;
        if (!slug) {
            continue;
        }
        ASSERT_EQ(slug_of(*slug), *slug) << name;
        ASSERT_EQ(slug_of(trim_name(name)), *slug) << name;
        ASSERT_EQ(slug_of("\u200B" + name), *slug) << "the ASCII path differs on " << name;
        ASSERT_EQ(prefix_slug_of(prefix_slug_of(name)), prefix_slug_of(name)) << name;
        ASSERT_FALSE(identity_of(*slug).empty()) << name;
        ASSERT_EQ(compare_identities(*slug, previous) <=> 0, identity_of(*slug) <=> identity_of(previous))
            << name;
        previous = *slug;
    }
}

}  // namespace
}  // namespace tagging
