#include "core/query/query.h"

#include "core/base/error.h"
#include "core/names/name.h"
#include "core/query/query_syntax.h"

namespace tagging {
namespace {

using Kind = Query::Kind;

bool needs_quotes(std::string_view spelling) {
    for (size_t at = 0;;) {
        const syntax::Lexeme lexeme = syntax::lexeme_at(spelling, at);
        if (lexeme.token != syntax::Token::Word) {
            return true;
        }
        at += lexeme.bytes;
        if (at == spelling.size()) {
            return false;
        }
        at = skip_space(spelling, at);
    }
}

void append_name(std::string_view spelling, std::string& text) {
    if (skip_space(spelling, 0) == 0 && spelling != kUntaggedWord && !needs_quotes(spelling)) {
        text += spelling;
        return;
    }
    text += '"';
    for (const char byte : spelling) {
        text.append(byte == '"' ? 2 : 1, byte);
    }
    text += '"';
}

void append_query(const Query& query, std::string& text);

void append_operand(const Query& operand, Kind parent, std::string& text) {
    const bool grouped = operand.kind == Kind::Or || (operand.kind == Kind::And && parent != Kind::Or);
    text += grouped ? "(" : "";
    append_query(operand, text);
    text += grouped ? ")" : "";
}

void append_query(const Query& query, std::string& text) {
    switch (query.kind) {
        case Kind::Name:
            append_name(query.spelling, text);
            break;
        case Kind::Prefix:
            append_name(query.spelling, text);
            text += '*';
            break;
        case Kind::All:
            text += '*';
            break;
        case Kind::Not:
            if (is_untagged(query)) {
                text += kUntaggedWord;
                break;
            }
            text += '!';
            append_operand(query.children.front(), query.kind, text);
            break;
        case Kind::And:
        case Kind::Or:
            for (const Query& child : query.children) {
                if (&child != &query.children.front()) {
                    text += query.kind == Kind::And ? " & " : " | ";
                }
                append_operand(child, query.kind, text);
            }
            break;
    }
}

std::vector<Query> terms_of(const TypedNames& names) {
    std::vector<Query> terms;
    for (size_t i = 0; names && i < names->size(); ++i) {
        const std::string_view name = (*names)[i];
        if (std::optional<std::string> slug = try_slug_of(name)) {
            terms.push_back({Kind::Name, std::string(trim_name(name)), *slug, identity_of(*slug), {}});
        }
    }
    return terms;
}

size_t count_of(const TypedNames& names) {
    return names ? names->size() : 0;
}

}  // namespace

void check_term_count(size_t terms) {
    if (terms > kMaxQueryTerms) {
        throw Error(sqlstate::kPastLimit, "tag query has too many terms",
                    concat("The limit is ", kMaxQueryTerms, " terms."));
    }
}

Query negation_of(Query operand) {
    Query negation;
    negation.kind = Kind::Not;
    negation.children.push_back(std::move(operand));
    return negation;
}

Query untagged() {
    return negation_of({Kind::Prefix, {}, {}, {}, {}});
}

bool is_untagged(const Query& query) {
    return query.kind == Kind::Not && query.children.front().kind == Kind::Prefix &&
           query.children.front().slug.empty() && query.children.front().spelling.empty();
}

Query list_of(Kind kind, std::vector<Query> operands) {
    return operands.size() == 1 ? std::move(operands.front()) : Query{kind, {}, {}, {}, std::move(operands)};
}

std::string format_query(const Query& query) {
    std::string text;
    append_query(query, text);
    return text;
}

Query query_of_names(const TypedNames& all_of, const TypedNames& any_of, const TypedNames& none_of) {
    check_term_count(count_of(all_of) + count_of(any_of) + count_of(none_of));
    std::vector<Query> conditions = terms_of(all_of);
    std::vector<Query> alternatives = terms_of(any_of);
    if (conditions.size() < count_of(all_of) || (any_of && alternatives.empty())) {
        return negation_of(Query());
    }
    if (!alternatives.empty()) {
        conditions.push_back(list_of(Kind::Or, std::move(alternatives)));
    }
    if (std::vector<Query> excluded = terms_of(none_of); !excluded.empty()) {
        conditions.push_back(negation_of(list_of(Kind::Or, std::move(excluded))));
    }
    return conditions.empty() ? Query() : list_of(Kind::And, std::move(conditions));
}

}  // namespace tagging
