#include "core/tagset/tagquery.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "core/base/bytes.h"

namespace tagging {
namespace {

using Kind = Query::Kind;
using Match = TagQuery::Match;

static_assert(Kind::Name == Kind{0} && Kind::Prefix == Kind{1} && Kind::All == Kind{2} &&
                  Kind::Not == Kind{3} && Kind::And == Kind{4} && Kind::Or == Kind{5},
              "these numbers are stored");

struct TwoValued {
    using Value = bool;
    static constexpr bool kTrue = true;
    static bool negate(bool value) { return !value; }
    static bool both(bool left, bool right) { return left && right; }
    static bool either(bool left, bool right) { return left || right; }
};

bool is_term(Kind kind) {
    return kind == Kind::Name || kind == Kind::Prefix;
}

class Packer {
  public:
    std::string pack(const Query& query) && {
        collect_terms(query);
        put_varint(stored_, terms_.size());
        size_t index = 0;
        for (auto& [key, term] : terms_) {
            term.index = index++;
            stored_ += static_cast<char>(key.second);
            packed::append_tag(term.slug, key.first, stored_);
        }
        append_formula(query);
        return std::move(stored_);
    }

  private:
    struct Term {
        std::string_view slug;
        size_t index = 0;
    };

    using Key = std::pair<std::string_view, Match>;

    static Key key_of(const Query& term) {
        if (term.kind == Kind::Name) {
            return {term.identity, Match::Name};
        }
        return {term.identity, Prefix::of_slug(term.slug).whole_words ? Match::WholeWords : Match::Prefix};
    }

    void collect_terms(const Query& query) {
        if (is_term(query.kind)) {
            terms_.try_emplace(key_of(query), Term{query.slug});
        }
        for (const Query& child : query.children) {
            collect_terms(child);
        }
    }

    void append_formula(const Query& query) {
        const size_t argument = is_term(query.kind) ? terms_.at(key_of(query)).index : query.children.size();
        put_varint(stored_, argument * Formula::kKinds + static_cast<size_t>(query.kind));
        for (const Query& child : query.children) {
            append_formula(child);
        }
    }

    std::map<Key, Term> terms_;
    std::string stored_ = {packed::kVersion};
};

Query term_of(Kind kind, const packed::Tag& tag) {
    const std::string slug = tag.slug();
    return {kind, slug, slug, std::string(tag.identity), {}};
}

Query unpack_node(const char*& at, const std::vector<packed::Tag>& terms) {
    const size_t node = packed::read_number(at);
    const size_t argument = node / Formula::kKinds;
    Query query;
    query.kind = static_cast<Kind>(node % Formula::kKinds);
    if (is_term(query.kind)) {
        return term_of(query.kind, terms.at(argument));
    }
    for (size_t operand = 0; operand < argument; ++operand) {
        query.children.push_back(unpack_node(at, terms));
    }
    return query;
}

// The cursor is at the first tag that is not below the prefix.
bool has_tag_under(const TagQuery::Term& prefix, TagSet::Cursor cursor) {
    for (; !cursor.done() && cursor->identity.starts_with(prefix.tag.identity); ++cursor) {
        if (prefix.match == Match::Prefix || prefix.prefix().matches(cursor->slug(), {})) {
            return true;
        }
    }
    return false;
}

}  // namespace

std::string pack_query(const Query& query) {
    return Packer().pack(query);
}

bool TagQuery::matches(TagSet set) const {
    check_term_count(term_count_);
    std::array<bool, kMaxQueryTerms> present;  // not cleared: this runs for every row
    TagSet::Cursor cursor = set.begin();
    const Formula formula = read_terms([&](const Term& term) {
        const bool has_name = cursor.seek(term.tag.identity);
        present[term.index] = term.is_prefix() ? has_tag_under(term, cursor) : has_name;
    });
    return formula.evaluate<TwoValued>([&present](size_t term) { return present[term]; });
}

bool TagQuery::matches_empty_set() const {
    return read_terms([](const Term&) {}).evaluate<TwoValued>([](size_t) { return false; });
}

Query TagQuery::unpack() const {
    std::vector<packed::Tag> terms;
    const char* at = read_terms([&terms](const Term& term) { terms.push_back(term.tag); }).root();
    return unpack_node(at, terms);
}

Query query_of_set(Kind kind, TagSet set) {
    std::vector<Query> terms;
    for (const packed::Tag& tag : set) {
        terms.push_back(term_of(Kind::Name, tag));
    }
    return list_of(kind, std::move(terms));
}

}  // namespace tagging
