#include "core/query/query.h"

#include <gmock/gmock.h>

#include "core/tagset/tagquery.h"
#include "refusal.h"

namespace tagging {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using Names = std::vector<std::string_view>;

std::string tree_of(const Query& query) {
    std::string operands;
    for (const Query& child : query.children) {
        operands += " " + tree_of(child);
    }
    switch (query.kind) {
        case Query::Kind::Name:
            return query.identity;
        case Query::Kind::Prefix:
            return "(prefix " + query.identity + (query.slug.ends_with('-') ? "/)" : ")");
        case Query::Kind::All:
            return "(all)";
        case Query::Kind::Not:
            return "(not" + operands + ")";
        default:
            return (query.kind == Query::Kind::And ? "(and" : "(or") + operands + ")";
    }
}

std::string refusal_of_query(const std::string& text) {
    return refusal_of([&] { parse_query(text); });
}

TEST(Query, ParsesAndPrintsBack) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"java & (spring | hibernate) & !legacy", "(and java (or spring hibernate) (not legacy))"},
        {"a | b & !c | d", "(or a (and b (not c)) d)"},
        {"a AND(b OR c), NOT\u00A0d", "(and a (or b c) (not d))"},
        {"(a & b) & (c | (d | e))", "(and (and a b) (or c (or d e)))"},
        {"Machine  Learning & rock and roll & ANDROID", "(and machinelearning rockandroll android)"},
        {R"("r&b" | "AND" | "a*" | """" | " x ")", R"((or r&b and a* " x))"},
        {R"(react* & priority:* & "r&"* & v1.* & asp .n*)",
         "(and (prefix react) (prefix priority:) (prefix r&) (prefix v1.) (prefix asp.n))"},
        {"a＆b ｜ c＊", "a&b|c*"},
        {"*", "(all)"},
        {"art/* | art* | art", "(or (prefix art/) (prefix art) art)"},
        {"-dog", "(not dog)"},
        {"cat, -dog", "(and cat (not dog))"},
        {"big cat -hot dog -é* | x", "(or (and bigcat (not hotdog) (not (prefix é))) x)"},
        {R"(a* -"r&b" -(b | -c) –d -“e”)", "(and (prefix a) (not r&b) (not (or b (not c))) (not d) (not e))"},
        {R"(-1 & score:-1 & -_- & -１ & a - b & a-b & "-c" & -'_'-)",
         "(and -1 score:-1 -_- -1 ab ab c -'_'-)"},
        {"!!* & !(a, b)", "(and (not (not (all))) (not (and a b)))"},
    };
    for (const auto& [text, tree] : cases) {
        const Query query = parse_query(text);
        EXPECT_EQ(tree_of(query), tree);
        EXPECT_EQ(tree_of(parse_query(format_query(query))), tree);
        EXPECT_EQ(tree_of(parse_query(format_query(TagQuery(pack_query(query)).unpack()))), tree);
    }
}

TEST(Query, KeepsTheSpelling) {
    const Query query = parse_query("  Json.NET  core ");
    EXPECT_EQ(query.spelling, "Json.NET  core");
    EXPECT_EQ(query.slug, "jsonnet-core");
}

TEST(Query, ReportsWhereItIsWrong) {
    const std::vector<std::pair<std::string, int>> cases = {
        {"", 1},    {"  ", 3},      {"a &", 4},     {"a && b", 4},   {"| a", 1},       {"(a", 3},
        {"a)", 2},  {"()", 2},      {"a !b", 3},    {"a NOT b", 3},  {"a*b", 3},       {"*a", 2},
        {"a**", 3}, {"a & \"b", 5}, {"\"a\" b", 5}, {"a & \"\"", 5}, {"猫 & 犬 (", 7}, {"a | b\a", 5}};
    for (const auto& [text, position] : cases) {
        EXPECT_THAT(refusal_of_query(text),
                    testing::AllOf(StartsWith("22P02"), HasSubstr(concat("position ", position, " "))))
            << text;
    }
    EXPECT_THAT(refusal_of_query("a | " + repeated("x", 256)), StartsWith("22001"));
}

TEST(Query, WorksUpToItsLimits) {
    EXPECT_EQ(parse_query(repeated("a|", 9999) + "a").children.size(), 10000);
    EXPECT_THAT(refusal_of_query(repeated("a|", 10000) + "a"), StartsWith("54000"));
    for (const char* level : {"(", "!(", "a & !(b | "}) {
        const Query deepest = parse_query(repeated(level, 100) + "a" + repeated(")", 100));
        EXPECT_EQ(tree_of(parse_query(format_query(deepest))), tree_of(deepest));
        EXPECT_THAT(refusal_of_query(repeated(level, 101) + "a" + repeated(")", 101)), StartsWith("54000"));
    }
    EXPECT_THAT(refusal_of_query(repeated("!", 1000000) + "a"), StartsWith("54000"));
}

TEST(QueryOfNames, KeepsNamesAsNames) {
    for (const char* name : {"n+1", "50%", "a*", "r&b", "AND", "x OR y", "(^_^)", "*", "\"", "!a", "a, b",
                             "Json.NET", "-dog", "cat -dog", "-1", "-(", "−é"}) {
        const Query query = parse_query(format_query(query_of_names(Names{name}, {}, {})));
        EXPECT_EQ(query.kind, Query::Kind::Name) << name;
        EXPECT_EQ(query.spelling, name);
    }
}

TEST(QueryOfNames, TakesBadNamesForUnknownTags) {
    const auto text = [](const TypedNames& all, const TypedNames& any, const TypedNames& none) {
        return format_query(query_of_names(all, any, none));
    };
    EXPECT_EQ(text(Names{"a", " b "}, Names{"c", "d"}, Names{"e", "f"}), "a & b & (c | d) & !(e | f)");
    EXPECT_EQ(text({}, {}, {}), "*");
    EXPECT_EQ(text(Names{}, {}, Names{}), "*");
    EXPECT_EQ(text(Names{"a"}, Names{}, {}), "!*");
    EXPECT_EQ(text(Names{"a", ""}, {}, {}), "!*");
    EXPECT_EQ(text({}, Names{"\a"}, {}), "!*");
    EXPECT_EQ(text({}, Names{"a", " "}, Names{"\a"}), "a");
    EXPECT_THAT(refusal_of([&] { text(Names(5000, "a"), Names(5001, "b"), {}); }), StartsWith("54000"));
}

}  // namespace
}  // namespace tagging
