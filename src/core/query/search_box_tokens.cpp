#include "core/query/search_box_tokens.h"

#include <algorithm>
#include <array>
#include <functional>

#include "core/names/name.h"
#include "core/query/query_syntax.h"

namespace tagging::search_box {
namespace {

// Well within the nesting that a query may have. Deeper parentheses are parts of words.
constexpr size_t kMaxOpenParentheses = 32;

// Languages disagree on which quote opens, so any quote closes any other of its kind.
struct Enclosure {
    std::u32string_view openers;
    std::u32string_view closers;
};
constexpr std::u32string_view kDoubleQuotes = U"\"“”„‟«»＂「」『』｢｣《》〝〞〟";
constexpr std::u32string_view kSingleQuotes = U"'`´‘’‚‛‹›＇〈〉";
constexpr std::array<Enclosure, 3> kEnclosures = {
    {{kDoubleQuotes, kDoubleQuotes}, {kSingleQuotes, kSingleQuotes}, {U"[［【", U"]］】"}}};
constexpr size_t kApostrophes = 1;
constexpr size_t kBrackets = 2;

bool is_among(char32_t code, std::u32string_view codes) {
    return codes.find(code) != std::u32string_view::npos;
}

bool is_quote_or_bracket(Character character) {
    return std::ranges::any_of(kEnclosures, [&](const Enclosure& kind) {
        return is_among(character.code, kind.openers) || is_among(character.code, kind.closers);
    });
}

bool is_star(Character character) {
    return is_among(character.code, U"*＊");
}

bool is_hash(Character character) {
    return is_among(character.code, U"#＃");
}

bool opens_parenthesis(Character character) {
    return is_among(character.code, U"(（");
}

bool closes_parenthesis(Character character) {
    return is_among(character.code, U")）");
}

bool opens_operand(Character character) {
    return opens_parenthesis(character) || is_among(character.code, kDoubleQuotes) ||
           is_among(character.code, kEnclosures[kBrackets].openers);
}

bool is_left_over(Character character) {
    return is_quote_or_bracket(character) || is_among(character.code, U"(){}（）.…");
}

// The offset of the first character from `at` on that fails a test.
size_t skip_while(std::string_view text, size_t at, auto test) {
    while (at < text.size() && test(character_at(text, at))) {
        at += character_at(text, at).bytes;
    }
    return at;
}

bool has_any(std::string_view text, auto test) {
    return skip_while(text, 0, std::not_fn(test)) < text.size();
}

std::string_view without_final(std::string_view text, auto test) {
    while (!text.empty() && test(character_before(text, text.size()))) {
        text.remove_suffix(character_before(text, text.size()).bytes);
    }
    return text;
}

Token::Kind kind_of_word(std::string_view word) {
    const std::string key = spelling_key_of(word);
    if (key == "or" || key == "|" || key == "||") {
        return Token::Kind::Or;
    }
    if (key == "and" || key == "&" || key == "&&" || key == "+") {
        return Token::Kind::And;
    }
    return word == "NOT" ? Token::Kind::NotWord : Token::Kind::Word;
}

class Tokenizer {
  public:
    Tokenizer(std::string_view text, SeenVocabulary& vocabulary)
        : rest_(trim_name(text)), vocabulary_(vocabulary) {}

    std::vector<Token> read() && {
        for (; !rest_.empty(); rest_ = trim_name(rest_.substr(tokens_.back().text.size()))) {
            tokens_.push_back(next_token());
        }
        for (const size_t unclosed : open_) {
            tokens_[unclosed] = word_of(tokens_[unclosed].text);
        }
        return std::move(tokens_);
    }

  private:
    Token next_token() {
        const Character first = character_at(rest_, 0);
        const std::string_view sign = rest_.substr(0, first.bytes);
        if (is_comma(first.code)) {
            return {Token::Kind::Comma, sign};
        }
        if (opens_parenthesis(first) && open_.size() < kMaxOpenParentheses) {
            open_.push_back(tokens_.size());
            return {Token::Kind::Open, sign};
        }
        if (closes_parenthesis(first) && !open_.empty()) {
            open_.pop_back();
            return {Token::Kind::Close, sign};
        }
        if (is_sign(first)) {
            return {first.code == U'+' ? Token::Kind::And : Token::Kind::NotSign, sign};
        }
        for (size_t kind = 0; kind < kEnclosures.size(); ++kind) {
            if (const size_t closer =
                    is_among(first.code, kEnclosures[kind].openers) ? find_closer(kind) : 0) {
                return enclosed(kind, first.bytes, closer);
            }
        }
        const std::string_view word = next_word();
        // An operator needs no space after it: `NOT(a or b)`, `[c]or[r]`.
        const std::string_view head = word.substr(0, skip_while(word, 0, std::not_fn(opens_operand)));
        const bool is_negated = !tokens_.empty() && tokens_.back().kind == Token::Kind::NotSign;
        const Token::Kind kind = is_negated ? Token::Kind::Word : kind_of_word(head);
        return kind == Token::Kind::Word ? word_of(word) : Token{kind, head, head};
    }

    // Whether a first -, ! or + is an operator.
    [[nodiscard]] bool is_sign(Character first) const {
        const char32_t sign = syntax::is_minus(first.code) ? U'-' : first.code;
        if (!is_among(sign, U"-!+")) {
            return false;
        }
        const Character next = character_at(rest_, first.bytes);
        if (opens_parenthesis(next) || is_quote_or_bracket(next)) {
            return true;
        }
        const std::string_view word = next_word();
        const std::string_view name = word.substr(first.bytes);
        const bool has_letter = has_any(name, [](Character each) { return each.role == Role::Letter; });
        // The tag `-1` or `!important` exists, and not just `1` or `important`.
        const std::optional<SeenVocabulary::Found> found = vocabulary_.find(word);
        const bool is_name =
            found && std::ranges::any_of(found->spellings, [&](const std::string& spelling) {
                return (sign == U'!' ? spelling : slug_of(spelling)).starts_with(static_cast<char>(sign));
            });
        return !is_name && (has_letter || vocabulary_.find(name));
    }

    [[nodiscard]] std::string_view next_word() const {
        const bool is_hashtag = is_hash(character_at(rest_, 0));
        size_t own_parentheses = 0;
        size_t end = character_at(rest_, 0).bytes;
        for (Character next = character_at(rest_, end); next.role != Role::Space && !is_comma(next.code);
             next = character_at(rest_, end)) {
            const bool closes_group = closes_parenthesis(next) && own_parentheses == 0 && !open_.empty();
            if (closes_group ||
                (is_hashtag && is_hash(next) && character_at(rest_, end + next.bytes).makes_word())) {
                break;
            }
            own_parentheses += opens_parenthesis(next) ? 1 : 0;
            own_parentheses -= closes_parenthesis(next) && own_parentheses > 0 ? 1 : 0;
            end += next.bytes;
        }
        return rest_.substr(0, end);
    }

    static Token word_of(std::string_view text) {
        const std::string_view starred = without_final(text, is_left_over);
        const std::string_view stem = without_final(starred, is_star);
        const bool is_prefix = stem.size() < starred.size();
        return {Token::Kind::Word, text, is_prefix ? stem : text, is_prefix};
    }

    // Zero if the opener is stray: the text ends first, or another opener starts a word.
    size_t find_closer(size_t kind) {
        const size_t start = character_at(rest_, 0).bytes;
        if (rest_.size() > no_closer_before_[kind]) {
            return 0;
        }
        size_t at = start;
        for (Character before = character_at(rest_, 0); at < rest_.size(); at += before.bytes) {
            const Character here = character_at(rest_, at);
            const Character after = character_at(rest_, at + here.bytes);
            const bool word_follows = after.makes_word() && !is_quote_or_bracket(after);
            if (is_among(here.code, kEnclosures[kind].openers) && before.role == Role::Space &&
                word_follows) {
                break;
            }
            if (is_among(here.code, kEnclosures[kind].closers) && !(kind == kApostrophes && word_follows)) {
                // Those of rock 'n' roll are no quotes.
                return kind == kApostrophes && at == start + 1 && ascii_lower(rest_[start]) == 'n' ? 0 : at;
            }
            before = here;
        }
        no_closer_before_[kind] = rest_.size() - at;
        return 0;
    }

    [[nodiscard]] Token enclosed(size_t kind, size_t start, size_t closer) const {
        // The name in [int[]] ends in a bracket.
        while (kind == kBrackets && rest_.substr(closer).starts_with("]]")) {
            ++closer;
        }
        const std::string_view inside = rest_.substr(start, closer - start);
        const std::string_view name = kind == kBrackets ? without_final(inside, is_star) : inside;
        const size_t stars = closer + character_at(rest_, closer).bytes;
        const size_t end = skip_while(rest_, stars, is_star);
        return {Token::Kind::Enclosed, rest_.substr(0, end), name,
                end > stars || name.size() < inside.size()};
    }

    std::string_view rest_;
    SeenVocabulary& vocabulary_;
    std::vector<Token> tokens_;
    std::vector<size_t> open_;  // the tokens that wait for a Close
    // For each kind, how much text was left where a search for its closer failed. No text is searched twice.
    std::array<size_t, kEnclosures.size()> no_closer_before_ = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text, SeenVocabulary& vocabulary) {
    return Tokenizer(text, vocabulary).read();
}

bool has_quote_or_bracket(std::string_view name) {
    return has_any(name, is_quote_or_bracket);
}

bool has_comma(std::string_view name) {
    return has_any(name, [](Character each) { return is_comma(each.code); });
}

bool is_stray(std::string_view word) {
    const Character first = character_at(word, 0);
    const auto tells_something = [](Character each) {
        return !is_left_over(each) && each.role != Role::Dash;
    };
    return !has_any(word, tells_something) ||
           (first.bytes == word.size() && !first.makes_word() && first.role != Role::Symbol);
}

}  // namespace tagging::search_box
