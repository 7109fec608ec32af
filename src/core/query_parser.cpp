// query   = all { ("|" | OR) all }
// all     = term { ("&" | "," | AND) term }
// term    = ("!" | NOT) term | "(" query ")" | "*" | name [ "*" ]
// name    = word { word } | '"' text, with "" for a quote '"'
//
// Syntax is read before any name is normalized, because folding can yield the operators' characters.
#include "core/characters.h"
#include "core/error.h"
#include "core/name.h"
#include "core/query.h"
#include "core/query_syntax.h"
#include "core/utf8.h"

namespace tagging {
namespace {

using syntax::Token;

class Parser {
  public:
    explicit Parser(std::string_view text) : text_(text) { advance(); }

    Query parse() {
        if (token_ == Token::End) {
            fail("The query is empty.", "Write * to match everything.");
        }
        Query query = parse_any(0);
        if (token_ == Token::Close) {
            fail("This parenthesis closes nothing.");
        }
        expect_after_term(Token::End);
        return query;
    }

  private:
    Query parse_any(size_t depth) {
        return parse_list(Query::Kind::Or, Token::Or, [&] { return parse_all(depth); });
    }

    Query parse_all(size_t depth) {
        return parse_list(Query::Kind::And, Token::And, [&] { return parse_term(depth); });
    }

    template <typename ParseOperand>
    Query parse_list(Query::Kind kind, Token joiner, ParseOperand parse_operand) {
        Query first = parse_operand();
        if (token_ != joiner) {
            return first;
        }
        Query list;
        list.kind = kind;
        list.children.push_back(std::move(first));
        while (accept(joiner)) {
            list.children.push_back(parse_operand());
        }
        return list;
    }

    Query parse_term(size_t depth) {
        if (depth > kMaxQueryNesting) {
            throw Error(sqlstate::kPastLimit,
                        concat("tag query is nested too deeply at position ", position(start_)),
                        concat("The limit is ", kMaxQueryNesting, " levels."));
        }
        if (accept(Token::Not)) {
            // A negated group is one level, not two.
            return negation_of(parse_term(token_ == Token::Open ? depth : depth + 1));
        }
        if (accept(Token::Open)) {
            Query group = parse_any(depth + 1);
            if (token_ == Token::End) {
                fail("A parenthesis is not closed.");
            }
            expect_after_term(Token::Close);
            return group;
        }
        check_term_count(++terms_);
        return accept(Token::Star) ? Query() : parse_name();
    }

    Query parse_name() {
        const size_t start = start_;
        Query term;
        if (token_ == Token::Quote) {
            term.spelling = read_quoted();
        } else if (token_ == Token::Word) {
            size_t end = end_;
            for (; token_ == Token::Word; advance()) {
                end = end_;
            }
            term.spelling = text_.substr(start, end - start);
        } else {
            fail(concat("Expected a tag name, but found ", found(), "."),
                 token_ == Token::End ? "" : kQuoteHint);
        }
        term.kind = accept(Token::Star) ? Query::Kind::Prefix : Query::Kind::Name;
        try {
            term.slug =
                term.kind == Query::Kind::Prefix ? prefix_slug_of(term.spelling) : slug_of(term.spelling);
        } catch (Error& error) {
            error.message += concat(" at position ", position(start), " of the tag query");
            throw;
        }
        term.identity = identity_of(term.slug);
        return term;
    }

    std::string read_quoted() {
        std::string name;
        for (;;) {
            const size_t quote = text_.find('"', end_);
            if (quote == std::string_view::npos) {
                fail("A quoted name is not closed.");
            }
            name += text_.substr(end_, quote - end_);
            end_ = quote + 1;
            if (!text_.substr(end_).starts_with('"')) {
                advance();
                return name;
            }
            name += text_[end_++];
        }
    }

    void advance() {
        start_ = skip_space(text_, end_);
        const syntax::Lexeme lexeme = syntax::lexeme_at(text_, start_);
        token_ = lexeme.token;
        end_ = start_ + lexeme.bytes;
    }

    bool accept(Token token) {
        if (token_ != token) {
            return false;
        }
        advance();
        return true;
    }

    void expect_after_term(Token token) {
        if (!accept(token)) {
            fail(concat("Expected & or |, but found ", found(), "."), kQuoteHint);
        }
    }

    [[nodiscard]] std::string found() const {
        if (token_ == Token::End) {
            return "the end of the query";
        }
        return token_ == Token::Quote ? "a quote" : in_quotes(text_.substr(start_, end_ - start_));
    }

    [[nodiscard]] size_t position(size_t offset) const {
        return character_count(text_.substr(0, offset)) + 1;
    }

    [[noreturn]] void fail(std::string detail, std::string hint = {}) const {
        throw Error(sqlstate::kBadText,
                    concat("syntax error at position ", position(start_), " of tag query ", in_quotes(text_)),
                    std::move(detail), std::move(hint));
    }

    static constexpr const char* kQuoteHint =
        "Put a name that contains operators in double quotes, or build the query with tagging.query().";

    std::string_view text_;
    Token token_ = Token::End;
    size_t start_ = 0;  // of the current token
    size_t end_ = 0;
    size_t terms_ = 0;
};

}  // namespace

Query parse_query(std::string_view text) {
    return Parser(text).parse();
}

}  // namespace tagging
