// A query as it is stored, and evaluated in place.
//
//   byte      the version
//   number    how many distinct terms there are
//   terms     in identity order: a byte for its Match, then a packed tag
//   formula   the tree, parents first, a number a node: eight times its argument, plus its Query::Kind.
//             The argument of a term is its index; that of And and Or, how many operands follow.
#pragma once

#include <string>
#include <string_view>

#include "core/names/name.h"
#include "core/query/query.h"
#include "core/tagset/packed_tag.h"
#include "core/tagset/tagset.h"

namespace tagging {

// The stored form. Spellings are not kept, only slugs.
std::string pack_query(const Query& query);

// A query's logic, apart from what its terms are.
class Formula {
  public:
    static constexpr size_t kKinds = 8;

    explicit Formula(const char* root) : root_(root) {}

    [[nodiscard]] const char* root() const { return root_; }

    // Logic has a Value, kTrue, negate, both and either. `value_of` takes a term's index.
    template <typename Logic, typename ValueOf>
    [[nodiscard]] typename Logic::Value evaluate(const ValueOf& value_of) const {
        const char* at = root_;
        return evaluate_node<Logic>(at, value_of);
    }

  private:
    // Terms are most of the nodes, and are dealt with here without a call.
    template <typename Logic, typename ValueOf>
    static typename Logic::Value evaluate_node(const char*& at, const ValueOf& value_of) {
        const size_t node = packed::read_number(at);
        return static_cast<Query::Kind>(node % kKinds) <= Query::Kind::Prefix
                   ? value_of(node / kKinds)
                   : evaluate_operator<Logic>(node, at, value_of);
    }

    template <typename Logic, typename ValueOf>
    static typename Logic::Value evaluate_operator(size_t node, const char*& at, const ValueOf& value_of) {
        const auto kind = static_cast<Query::Kind>(node % kKinds);
        if (kind == Query::Kind::All) {
            return Logic::kTrue;
        }
        auto value = evaluate_node<Logic>(at, value_of);
        for (size_t operand = 1; operand < node / kKinds; ++operand) {
            const auto next = evaluate_node<Logic>(at, value_of);
            value = kind == Query::Kind::And ? Logic::both(value, next) : Logic::either(value, next);
        }
        return kind == Query::Kind::Not ? Logic::negate(value) : value;
    }

    const char* root_;
};

class TagQuery {
  public:
    enum class Match : uint8_t { Name = 0, Prefix = 1, WholeWords = 2 };

    struct Term {
        size_t index;
        Match match;
        packed::Tag tag;

        [[nodiscard]] bool is_prefix() const { return match != Match::Name; }
        [[nodiscard]] Prefix prefix() const {
            return {std::string(tag.identity), match == Match::WholeWords};
        }
    };

    explicit TagQuery(std::string_view stored)
        : first_(packed::after_version(stored, "tagquery")), term_count_(packed::read_number(first_)) {}

    [[nodiscard]] size_t term_count() const { return term_count_; }

    // Visits the terms in order, which is also the way to the formula.
    template <typename Visit>
    Formula read_terms(Visit visit) const {
        const char* at = first_;
        for (size_t index = 0; index < term_count_; ++index) {
            const auto match = static_cast<Match>(*at++);
            visit(Term{index, match, packed::read_tag(at)});
        }
        return Formula(at);
    }

    [[nodiscard]] bool matches(TagSet set) const;
    [[nodiscard]] bool matches_empty_set() const;

    // Each term is spelled as its slug.
    [[nodiscard]] Query unpack() const;

  private:
    const char* first_;
    size_t term_count_;
};

// The And or the Or of the tags in a set that is not empty.
Query query_of_set(Query::Kind kind, TagSet set);

}  // namespace tagging
