// The tokens of the query language, which the parser reads and the formatter must not write by accident.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/names/case_folding.h"
#include "core/names/characters.h"

namespace tagging::syntax {

enum class Token : uint8_t { Word, Quote, Star, Not, Minus, And, Or, Open, Close, End };

struct Lexeme {
    Token token;
    size_t bytes;
};

inline Token token_of(char32_t code) {
    switch (code) {
        case U'"':
            return Token::Quote;
        case U'*':
            return Token::Star;
        case U'!':
            return Token::Not;
        case U'&':
            return Token::And;
        case U'|':
            return Token::Or;
        case U'(':
            return Token::Open;
        case U')':
            return Token::Close;
        default:
            return is_comma(code) ? Token::And : Token::Word;
    }
}

// As typed, a full-width digit or underscore has a letter's role too.
inline bool is_letter_at(std::string_view text, size_t at) {
    const Character character = character_at(text, at);
    return character.role == Role::Letter &&
           (character.bytes == 1 ||
            character_at(fold(text.substr(at, character.bytes)), 0).role == Role::Letter);
}

// Editors turn a minus into a dash.
inline bool is_minus(char32_t code) {
    return code == U'-' || code == U'−' || code == U'–' || code == U'－';
}

// True for the minus of `-dog`, `-#dog`, `-"r&b"` and `-(a | b)`, and not for that of `-1` or `-_-`.
inline bool is_negation_at(std::string_view text, size_t at, Character minus) {
    if (!is_minus(minus.code)) {
        return false;
    }
    at += minus.bytes;
    const Character next = character_at(text, at);
    if (const Token token = token_of(next.code); token != Token::Word) {
        return token == Token::Quote || token == Token::Open;
    }
    const bool is_sign = next.role == Role::Dropped || next.role == Role::Hash || next.role == Role::Dot ||
                         next.role == Role::Symbol;
    return is_letter_at(text, is_sign ? at + next.bytes : at);
}

// The token that starts at an offset where there is no white space.
inline Lexeme lexeme_at(std::string_view text, size_t start) {
    if (start >= text.size()) {
        return {Token::End, 0};
    }
    size_t end = start;
    Character next = character_at(text, end);
    if (is_negation_at(text, start, next)) {
        return {Token::Minus, next.bytes};
    }
    for (; next.role != Role::Space && token_of(next.code) == Token::Word; next = character_at(text, end)) {
        end += next.bytes;
    }
    if (end == start) {
        return {token_of(next.code), next.bytes};
    }
    const std::string_view word = text.substr(start, end - start);
    const Token token = word == "AND"   ? Token::And
                        : word == "OR"  ? Token::Or
                        : word == "NOT" ? Token::Not
                                        : Token::Word;
    return {token, word.size()};
}

}  // namespace tagging::syntax
