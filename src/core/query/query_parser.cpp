// query   = all { ("|" | OR) all }
// all     = term { ("&" | "," | AND) term | "-" term }
// term    = ("!" | NOT | "-") term | "(" query ")" | "*" | UNTAGGED | name [ "*" ]
// name    = word { word } | '"' text, with "" for a quote '"'
//
// Syntax is read before any name is normalized, because folding can yield the operators' characters.
#include "core/base/error.h"
#include "core/base/utf8.h"
#include "core/names/characters.h"
#include "core/names/name.h"
#include "core/query/query.h"
#include "core/query/query_syntax.h"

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
        Query query;
        parse_any(0, query);
        if (token_ == Token::Close) {
            fail("This parenthesis closes nothing.");
        }
        expect_after_term(Token::End);
        return query;
    }

  private:
    // These fill in a new Query. Moving one costs as much as parsing it.
    void parse_any(size_t depth, Query& query) {
        parse_list(Query::Kind::Or, Token::Or, query, [&](Query& operand) { parse_all(depth, operand); });
    }

    void parse_all(size_t depth, Query& query) {
        parse_list(Query::Kind::And, Token::And, query, [&](Query& operand) { parse_term(depth, operand); });
    }

    template <typename ParseOperand>
    void parse_list(Query::Kind kind, Token joiner, Query& query, ParseOperand parse_operand) {
        constexpr size_t kUsualOperands = 4;
        // `cat -dog` needs no operator between its terms.
        const auto goes_on = [&] {
            return accept(joiner) || (joiner == Token::And && token_ == Token::Minus);
        };
        parse_operand(query);
        if (!goes_on()) {
            return;
        }
        std::vector<Query> operands;
        operands.reserve(kUsualOperands);
        operands.push_back(std::move(query));
        do {
            if (operands.size() == operands.capacity()) {
                operands.reserve(operands.size() * kUsualOperands);
            }
            parse_operand(operands.emplace_back());
        } while (goes_on());
        query = list_of(kind, std::move(operands));
    }

    void parse_term(size_t depth, Query& query) {
        if (depth > kMaxQueryNesting) {
            throw Error(sqlstate::kPastLimit,
                        concat("tag query is nested too deeply at position ", position(start_)),
                        concat("The limit is ", kMaxQueryNesting, " levels."));
        }
        if (accept(Token::Not) || accept(Token::Minus)) {
            query.kind = Query::Kind::Not;
            // A negated group is one level, not two.
            return parse_term(token_ == Token::Open ? depth : depth + 1, query.children.emplace_back());
        }
        if (accept(Token::Open)) {
            parse_any(depth + 1, query);
            if (token_ == Token::End) {
                fail("A parenthesis is not closed.");
            }
            expect_after_term(Token::Close);
            return;
        }
        check_term_count(++terms_);
        if (!accept(Token::Star)) {
            parse_name(query);
        }
    }

    void parse_name(Query& term) {
        const size_t start = start_;
        if (token_ == Token::Quote) {
            read_quoted(term.spelling);
        } else if (token_ == Token::Word) {
            size_t end = end_;
            for (; token_ == Token::Word; advance()) {
                end = end_;
            }
            term.spelling = text_.substr(start, end - start);
            if (term.spelling == kUntaggedWord && token_ != Token::Star) {
                term = untagged();
                return;
            }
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
        term.identity =
            term.kind == Query::Kind::Prefix ? Prefix::of_slug(term.slug).identity : identity_of(term.slug);
    }

    void read_quoted(std::string& name) {
        for (;;) {
            const size_t quote = text_.find('"', end_);
            if (quote == std::string_view::npos) {
                fail("A quoted name is not closed.");
            }
            name += text_.substr(end_, quote - end_);
            end_ = quote + 1;
            if (!text_.substr(end_).starts_with('"')) {
                advance();
                return;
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
