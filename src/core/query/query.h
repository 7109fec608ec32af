// The query language: `java & (spring | hibernate) & !legacy`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tagging {

inline constexpr size_t kMaxQueryTerms = 10000;
inline constexpr size_t kMaxQueryNesting = 100;

struct Query {
    enum class Kind : uint8_t { Name, Prefix, All, Not, And, Or };

    Kind kind = Kind::All;
    std::string spelling;         // Name, Prefix: as typed, without quotes or star
    std::string slug;             // Name, Prefix: the spelling, normalized
    std::string identity;         // Name: the identity; Prefix: what identities must start with
    std::vector<Query> children;  // Not: one; And, Or: two or more
};

Query negation_of(Query operand);

// UNTAGGED is the negation of a prefix that every tag has. The word counts only alone, unquoted and in
// capitals.
inline constexpr std::string_view kUntaggedWord = "UNTAGGED";
Query untagged();
bool is_untagged(const Query& query);

// The And or the Or of one operand or more.
Query list_of(Query::Kind kind, std::vector<Query> operands);

// Throws 54000 past the limit.
void check_term_count(size_t terms);

// Throws 22P02 with a position for bad syntax or a bad name, 22001 for a long name, 54000 past a limit.
Query parse_query(std::string_view text);

// Text that parse_query reads back as an equal query.
std::string format_query(const Query& query);

// Names as users typed them. No value is no condition.
using TypedNames = std::optional<std::vector<std::string_view>>;

// The query for items with all of the first names, any of the second and none of the third. A name that
// is blank or invalid acts as an unknown tag. Throws 54000 past the limit of terms.
Query query_of_names(const TypedNames& all_of, const TypedNames& any_of, const TypedNames& none_of);

}  // namespace tagging
