// The tokens in the text of a search box. Every text has them: what is not well-formed is a word.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/query/search_box.h"

namespace tagging::search_box {

struct Token {
    // Each Open has its Close.
    enum class Kind : uint8_t { Word, Enclosed, NotSign, NotWord, And, Comma, Or, Open, Close };

    Kind kind;
    std::string_view text;
    std::string_view name = {};  // Word, Enclosed: without the quotes, brackets and final stars
    bool is_prefix = false;
};

// The vocabulary decides what `-1` or `!important` is: a name, or NOT and a name.
std::vector<Token> tokens_of(std::string_view text, SeenVocabulary& vocabulary);

bool has_quote_or_bracket(std::string_view name);
bool has_comma(std::string_view name);

// True for a word that is only left-over punctuation, such as `]` or `-`, and not for `^_^`.
bool is_stray(std::string_view word);

}  // namespace tagging::search_box
