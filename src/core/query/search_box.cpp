#include "core/query/search_box.h"

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/error.h"
#include "core/query/search_box_tokens.h"

namespace tagging {
namespace search_box {
namespace {

// Bounds the work for each word. A longer name needs quotes.
constexpr size_t kMaxTokensInRun = 64;
// So many names start like a shorter run that it does not pay to ask whether any does.
constexpr size_t kTokensInUsualRun = 4;

using Run = std::span<const Token>;

std::string_view text_from(const Token& first, std::string_view last) {
    return {first.text.data(), last.data() + last.size()};
}

// Of two tokens or more. That of `mercury (p*)` is the prefix.
const Token& last_word_of(Run run) {
    return run[run.size() - (run.back().kind == Token::Kind::Close ? 2 : 1)];
}

// Whether a run may be a name, given that it has its identity. `c or s` is not `cors`, and neither `java, 8`
// nor `[java] [8]` is `java-8`. But `trick or treat`, `Paris, Texas` and `"Weird Al" Yankovic` can be names.
// With no name, it tells whether any will do.
bool fits(Run run, std::optional<std::string_view> name) {
    const auto has_same_words = [&] {
        return name && slug_of(*name) == slug_of(text_from(run.front(), run.back().text));
    };
    return std::ranges::all_of(run, [&](const Token& token) {
        switch (token.kind) {
            case Token::Kind::Enclosed:
                return has_same_words() && has_quote_or_bracket(*name);
            case Token::Kind::Comma:
                return name && has_comma(*name);
            case Token::Kind::And:
                return (&token != &run.front() && &token != &run.back()) || has_same_words();
            case Token::Kind::Or:
            case Token::Kind::NotWord:
                return has_same_words();
            default:
                return true;
        }
    });
}

// True for a comma, or a word such as `-_-`, which leaves no trace in a longer name. It may be a tag itself.
bool vanishes_in_run(const Token& token) {
    return (token.kind == Token::Kind::Word || token.kind == Token::Kind::Comma) &&
           try_slug_of(concat("word ", token.text)) == "word";
}

// Only spellings are written out.
Query term_of(Query::Kind kind, std::string_view spelling) {
    return {kind, std::string(spelling), {}, {}, {}};
}

Query prefix_term_of(std::string_view typed) {
    const std::string slug = prefix_slug_of(typed);
    const bool lost_dot = Prefix::of_typed(typed).final_dot && !slug.ends_with('.');
    return term_of(Query::Kind::Prefix, lost_dot ? slug + '.' : slug);
}

class Interpreter {
  public:
    Interpreter(std::string_view typed, SeenVocabulary& vocabulary)
        : typed_(typed), vocabulary_(vocabulary), tokens_(tokens_of(typed, vocabulary)) {}

    Query read() {
        if (tokens_.empty()) {
            return {};
        }
        std::optional<Query> query = read_group();
        // Operators or stray marks alone can only have been meant as a name.
        return query ? std::move(*query) : name_term_of(typed_);
    }

  private:
    // Up to the end or a Close. An operator that lacks an operand is left out.
    std::optional<Query> read_group() {
        std::vector<std::vector<Query>> alternatives(1);
        bool negated = false;
        while (next_ < tokens_.size() && tokens_[next_].kind != Token::Kind::Close) {
            std::optional<Query> term = read_longest_run();
            if (!term) {
                const Token& token = tokens_[next_++];
                term = read_term(token);
                if (token.kind == Token::Kind::Or) {
                    alternatives.emplace_back();
                }
                if (token.kind == Token::Kind::NotSign || token.kind == Token::Kind::NotWord) {
                    negated = !negated;
                } else if (!term && token.kind != Token::Kind::Word) {
                    negated = false;
                }
            }
            if (term) {
                alternatives.back().push_back(negated ? negation_of(std::move(*term)) : std::move(*term));
                negated = false;
            }
        }
        ++next_;
        std::vector<Query> any;
        for (std::vector<Query>& all : alternatives) {
            if (!all.empty()) {
                any.push_back(list_of(Query::Kind::And, std::move(all)));
            }
        }
        return any.empty() ? std::nullopt : std::optional(list_of(Query::Kind::Or, std::move(any)));
    }

    std::optional<Query> read_term(const Token& token) {
        if (token.kind == Token::Kind::Open) {
            return read_group();
        }
        if (token.kind != Token::Kind::Word && token.kind != Token::Kind::Enclosed) {
            return std::nullopt;
        }
        if (is_blank(token.name) ||
            (token.kind == Token::Kind::Word && is_stray(token.name) && !vocabulary_.find(token.name))) {
            return token.is_prefix ? std::optional(Query()) : std::nullopt;
        }
        return token.is_prefix && try_slug_of(token.name) ? prefix_term_of(token.name)
                                                          : name_term_of(token.name);
    }

    // Of two tokens or more. A run has no sign for NOT, and no half of a pair of parentheses.
    std::optional<Query> read_longest_run() {
        const Run rest = Run(tokens_).subspan(next_, std::min(tokens_.size() - next_, kMaxTokensInRun));
        if (vanishes_in_run(rest.front())) {
            return std::nullopt;
        }
        std::optional<Query> longest;
        size_t taken = 0;
        int depth = 0;
        std::string start;
        for (size_t length = 1; length <= rest.size(); ++length) {
            const Run run = rest.first(length);
            const Token::Kind last = run.back().kind;
            depth += (last == Token::Kind::Open ? 1 : 0) - (last == Token::Kind::Close ? 1 : 0);
            if (last == Token::Kind::NotSign || depth < 0 ||
                (length >= kTokensInUsualRun && !may_grow_to(run, start))) {
                break;
            }
            if (std::optional<Query> term = length > 1 && depth == 0 ? term_of_run(run) : std::nullopt) {
                longest = std::move(term);
                taken = length;
            }
        }
        next_ += taken;
        return longest;
    }

    // Updates `start`, with which the identity of every longer run must start. So where no name starts so, no
    // longer run could be a tag, and names that are not seen cannot change the result.
    bool may_grow_to(Run run, std::string& start) {
        const Token& last_word = last_word_of(run);
        const std::string_view text =
            text_from(run.front(), last_word.is_prefix ? last_word.name : run.back().text);
        if (!try_slug_of(text)) {
            return false;
        }
        const std::string shorter = std::exchange(start, Prefix::of_typed(text).identity);
        return start.starts_with(shorter) && vocabulary_.may_have_name_from(start);
    }

    std::optional<Query> term_of_run(Run run) {
        const Token& last_word = last_word_of(run);
        if (last_word.is_prefix) {
            const std::string_view stem = text_from(run.front(), last_word.name);
            const bool is_one = !last_word.name.empty() && fits(run, std::nullopt) && try_slug_of(stem) &&
                                vocabulary_.has_tag_under(Prefix::of_typed(stem));
            return is_one ? std::optional(prefix_term_of(stem)) : std::nullopt;
        }
        const std::optional<SeenVocabulary::Found> found =
            vocabulary_.find(text_from(run.front(), run.back().text));
        const bool is_one =
            found && !vanishes_in_run(run.back()) &&
            std::ranges::any_of(found->spellings, [run](const std::string& name) { return fits(run, name); });
        return is_one ? std::optional(term_of(Query::Kind::Name, found->slug)) : std::nullopt;
    }

    // A name that is not seen stays as typed. The search may yet find it, on items that a permit opens.
    Query name_term_of(std::string_view name) {
        if (const std::optional<SeenVocabulary::Found> found = vocabulary_.find(name)) {
            return term_of(Query::Kind::Name, found->slug);
        }
        return try_slug_of(name) ? term_of(Query::Kind::Name, trim_name(name)) : negation_of(Query());
    }

    std::string_view typed_;
    SeenVocabulary& vocabulary_;
    std::vector<Token> tokens_;
    size_t next_ = 0;
};

}  // namespace
}  // namespace search_box

std::string query_of_search_box(std::string_view typed, SeenVocabulary& vocabulary) {
    if (typed.size() > kMaxSearchBoxBytes) {
        throw Error(sqlstate::kTooLong, "search text is too long",
                    concat("It has ", typed.size(), " bytes, and the limit is ", kMaxSearchBoxBytes, "."));
    }
    return format_query(search_box::Interpreter(typed, vocabulary).read());
}

}  // namespace tagging
