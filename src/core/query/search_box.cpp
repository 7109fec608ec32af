#include "core/query/search_box.h"

#include <algorithm>
#include <span>

#include "core/base/error.h"
#include "core/query/search_box_tokens.h"

namespace tagging {
namespace search_box {
namespace {

// Bounds the work for each word. A longer name needs quotes.
constexpr size_t kMaxTokensInRun = 64;

using Run = std::span<const Token>;

std::string_view text_from(const Token& first, std::string_view last) {
    return {first.text.data(), last.data() + last.size()};
}

// How closely a run must agree with a tag's name to be that tag. `c or s` is not `cors`, and `[java] [8]` is
// not `java-8`, but `trick or treat` and `"Weird Al" Yankovic` can be names.
enum class Fit : uint8_t { Identity, Slug, SlugAndQuotes };

Fit fit_needed_by(Run run) {
    Fit fit = Fit::Identity;
    for (const Token& token : run) {
        const bool at_edge = &token == &run.front() || &token == &run.back();
        if (token.kind == Token::Kind::Enclosed) {
            return Fit::SlugAndQuotes;
        }
        if (token.kind == Token::Kind::Or || token.kind == Token::Kind::Not ||
            token.kind == Token::Kind::Comma || (token.kind == Token::Kind::And && at_edge)) {
            fit = Fit::Slug;
        }
    }
    return fit;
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
        : typed_(typed),
          vocabulary_(vocabulary),
          tokens_(tokens_of(typed, [this](std::string_view name) { return find(name).has_value(); })) {}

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
                if (token.kind == Token::Kind::Minus || token.kind == Token::Kind::Not) {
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
            (token.kind == Token::Kind::Word && is_stray(token.name) && !find(token.name))) {
            return token.is_prefix ? std::optional(Query()) : std::nullopt;
        }
        return token.is_prefix && try_slug_of(token.name) ? prefix_term_of(token.name)
                                                          : name_term_of(token.name);
    }

    // Of two tokens or more. A run has no minus, and no half of a pair of parentheses.
    std::optional<Query> read_longest_run() {
        const Run rest = Run(tokens_).subspan(next_, std::min(tokens_.size() - next_, kMaxTokensInRun));
        std::optional<Query> longest;
        size_t length = 1;
        int depth = 0;
        for (size_t last = 0; last < rest.size() && rest[last].kind != Token::Kind::Minus && depth >= 0;
             ++last) {
            depth += (rest[last].kind == Token::Kind::Open ? 1 : 0) -
                     (rest[last].kind == Token::Kind::Close ? 1 : 0);
            if (std::optional<Query> term =
                    last > 0 && depth == 0 ? term_of_run(rest.first(last + 1)) : std::nullopt) {
                longest = std::move(term);
                length = last + 1;
            }
        }
        next_ += longest ? length : 0;
        return longest;
    }

    std::optional<Query> term_of_run(Run run) {
        const Fit fit = fit_needed_by(run);
        const Token& last_word = run[run.size() - (run.back().kind == Token::Kind::Close ? 2 : 1)];
        if (last_word.is_prefix) {
            const std::string_view stem = text_from(run.front(), last_word.name);
            const bool is_one = fit == Fit::Identity && !last_word.name.empty() && try_slug_of(stem) &&
                                vocabulary_.has_tag_under(Prefix::of_typed(stem));
            return is_one ? std::optional(prefix_term_of(stem)) : std::nullopt;
        }
        const std::string_view text = text_from(run.front(), run.back().text);
        const std::optional<SeenVocabulary::Found> found = find(text);
        const auto fits = [&](const std::string& spelling) {
            return fit == Fit::Identity || (slug_of(spelling) == slug_of(text) &&
                                            (fit == Fit::Slug || has_quote_or_bracket(spelling)));
        };
        return found && std::ranges::any_of(found->spellings, fits) && !vanishes_in_run(run.front()) &&
                       !vanishes_in_run(run.back())
                   ? std::optional(term_of(Query::Kind::Name, found->slug))
                   : std::nullopt;
    }

    // A name that is not seen stays as typed. The search may yet find it, on items that a permit opens.
    Query name_term_of(std::string_view name) {
        if (const std::optional<SeenVocabulary::Found> found = find(name)) {
            return term_of(Query::Kind::Name, found->slug);
        }
        return try_slug_of(name) ? term_of(Query::Kind::Name, trim_name(name)) : negation_of(Query());
    }

    std::optional<SeenVocabulary::Found> find(std::string_view name) {
        return try_slug_of(name) ? vocabulary_.find(TypedName(name)) : std::nullopt;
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
