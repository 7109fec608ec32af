#include "core/query/search_box.h"

#include <gmock/gmock.h>

#include <random>

#include "../fuzz/listed_vocabulary.h"
#include "../fuzz/targets.h"
#include "refusal.h"

namespace tagging {
namespace {

class SearchBox : public testing::Test {
  protected:
    SearchBox() {
        std::istringstream names(
            "!important;python;keras;python-keras;r;c;c#;java;java-8;8;machine learning;machine;deep;deep "
            "learning;"
            "deep learning book;Node.js;mercury;mercury_(planet);tiger_&_bunny;R&B;rock and "
            "roll;rock;ror;cors;"
            "trick or treat;Paris, Texas;rock-n-roll;\"Weird Al\" Yankovic;int[];-1;1;2020;-_-;?;a*;A* "
            "search;A-;猫;+44;44;and(e)");
        for (std::string name; std::getline(names, name, ';');) {
            vocabulary_.add(name);
        }
    }

    std::string query_of(std::string_view typed) { return query_of_search_box(typed, vocabulary_); }

    void expect(const std::vector<std::pair<std::string, std::string>>& cases) {
        for (const auto& [typed, query] : cases) {
            EXPECT_EQ(query_of(typed), query) << typed;
        }
    }

    ListedVocabulary vocabulary_;
};

TEST_F(SearchBox, JoinsTheLongestRunThatIsATag) {
    expect({{"machine learning python", "machine-learning & python"},
            {"Deep  Learning book r", "deep-learning-book & r"},
            {"deep learning books", "deep-learning & books"},
            {"node js\u3000猫", "nodejs & 猫"},
            {"mercury_(planet) tiger_&_bunny R&B", R"(mercury-planet & "tiger-&-bunny" & "r&b")"},
            {"Mercury (planet) tiger & bunny", R"(mercury-planet & "tiger-&-bunny")"},
            {"rock and roll", "rock-and-roll"},
            {"rock 'n' roll", "rock-n-roll"},
            {"trick or treat", "trick-or-treat"},
            {"paris, texas", "paris-texas"},
            {"“weird al” yankovic", "weird-al-yankovic"},
            {"a* search", R"("a*-search")"}});
}

TEST_F(SearchBox, KeepsApartWhatTheUserKeptApart) {
    expect({{"python -keras", "python & !keras"},
            {"[python] [keras]", "python & keras"},
            {"[python][keras]", "python & keras"},
            {"#python #keras", "python & keras"},
            {"#c##java", "c# & java"},
            {"java \"8\"", "java & 8"},
            {"'python' 'keras'", "python & keras"},
            {"r or python", "r | python"},
            {"c or s", "c | s"},
            {"r,c java, 8", "r & c & java & 8"}});
}

TEST_F(SearchBox, KnowsOperators) {
    expect(
        {{"python or r", "python | r"},
         {"java c OR r | rock", "java & c | r | rock"},
         {"java AND c && r and NOT rock", "java & c & r & !rock"},
         {"java (c or r) -(rock or deep learning)", "java & (c | r) & !(rock | deep-learning)"},
         {"-machine learning -[r] -#c -“R&B” \u200E−java", R"(!machine-learning & !r & !c & !"r&b" & !java)"},
         {"（c ＯＲ r） ＆ !java -_rock !important", "(c | r) & !java & !rock & important"},
         {"+python +machine learning +[r] -c +44 +8", "python & machine-learning & r & !c & +44 & 8"},
         {"[c]or[r] NOT(java or rock)", "c | r & !(java | rock)"},
         {"(c)AND(r)or“R&B” and(e)", R"(c & r | "r&b" & and-e)"},
         {"-1 -_- A- -A-", "-1 & -_- & a- & !a-"},
         {"-2020 -3d -7 -or", "!2020 & !3d & -7 & !or"}});
}

TEST_F(SearchBox, KnowsAnyKindOfQuotes) {
    for (const char* typed : {"\"x or y\"", "“x or y”", "„x or y“", "« x or y »", "'x or y'", "‘x or y’",
                              "「x or y」", "＂x or y＂", "`x or y`", "[x or y]", "【x or y】"}) {
        EXPECT_EQ(query_of(concat("r ", typed, " c")), "r & x or y & c") << typed;
    }
    expect({{"'don't stop' r", "don't stop & r"},
            {"\"a*\"", R"("a*")"},
            {"[int[]] r", "int & r"},
            {"[or]", "or"}});
}

TEST_F(SearchBox, KnowsPrefixes) {
    expect({{"pyth*", "pyth*"},
            {"mercury (p*", "mercury-p*"},
            {"mercury (p*)", "mercury-p*"},
            {"machine l* r", "machine-l* & r"},
            {"rock ker*", "rock & ker*"},
            {"art/* env.* v1.* -tmp:**", "art-* & env.* & v1.* & !tmp:*"},
            {"[ker*] \"big d\"*", "ker* & big-d*"},
            {"*", "*"}});
}

TEST_F(SearchBox, OverlooksStrayMarks) {
    expect({{"python \"", "python"},
            {"\"machine learning", "machine-learning"},
            {"[rock [keras]", "rock & keras"},
            {"((rock ] c", "rock & c"},
            {"rock) - c () [] \"\"", "rock & c"},
            {"or rock or or c and", "rock | c"},
            {"rock -- c -", "rock & c"},
            {"rock ? !", "rock & ?"}});
}

TEST_F(SearchBox, MatchesNothingForAnUnknownWordAndEverythingForNoWord) {
    expect({{"rock Nosuch ^_^", "rock & Nosuch & ^_^"},
            {"fate_(series)", "\"fate_(series)\""},
            {"OR", "\"OR\""},
            {"((", "\"((\""},
            {"rock a\ab", "rock & !*"},
            {"rock or " + repeated("x", 256), "rock | !*"},
            {"", "*"},
            {" \u200B\n", "*"}});
}

TEST_F(SearchBox, DoesBoundedWorkForEachWord) {
    for (const char* word : {"x ", "x* ", "-(", "(", "(x or ", "[,", "-1 ", "NOT "}) {
        vocabulary_.look_ups = 0;
        const std::string typed = repeated(word, 500);
        EXPECT_NO_THROW(parse_query(query_of(typed))) << word;
        EXPECT_LE(vocabulary_.look_ups, 4 * typed.size()) << word;
    }
    EXPECT_NO_THROW(parse_query(query_of(repeated("-(x or y ", 300) + repeated(")", 300))));
    EXPECT_THAT(refusal_of([&] { query_of(repeated(" ", 4097)); }),
                testing::MatchesRegex("22001.*4097.*4096."));
}

TEST_F(SearchBox, GivesAQueryForRandomText) {
    const std::vector<std::string> pieces = {" ", " ", " ",  "a",  "b",   "1",      "é",      "猫", "-",
                                             "−", "(", ")",  "[",  "]",   "\"",     "“",      "'",  "#",
                                             "*", ",", ".",  "or", "AND", "NOT",    "&",      "|",  "!",
                                             "_", ":", "＆", "（", "\a",  "\u0301", "\u200B", "´",  "ﷺ"};
    std::mt19937 random(1);
    const auto text_of = [&](size_t most) {
        std::string text;
        for (size_t left = 1 + random() % most; left > 0; --left) {
            text += pieces[random() % pieces.size()];
        }
        return text;
    };
    for (int round = 0; round < 2000; ++round) {
        const std::string name = text_of(5);
        const std::string input = concat("a b\n", name, "\n\n", text_of(8), name, text_of(8));
        ASSERT_NO_THROW(fuzz::fuzz_search_box(input)) << input;
    }
}

}  // namespace
}  // namespace tagging
