#include "service/read/canonical.h"

#include <map>

#include "service/read/seen_names.h"

namespace tagging {
namespace {

// Nothing records who saw a private name, so only a caller who sees every scope gets it.
std::vector<Name> names_to_ask_for(Visibility& visibility, const TagHead& root) {
    if (visibility.reaches_every_scope()) {
        return names_of_members(visibility.reader(), root.id);
    }
    return visibility.items_of(root.id) ? seen_names_of(visibility, root) : std::vector<Name>();
}

// A column keeps the name that a tag had when the row was written, so a name must match all of its tag's
// names. A pinned spelling is left out: in a column, its identity is another tag's.
Query any_name_of(Visibility& visibility, const Query& typed) {
    Vocabulary& vocabulary = visibility.reader().vocabulary;
    std::map<std::string, std::string> slugs;  // by identity
    const auto ask_for = [&](const std::string& slug) { slugs.try_emplace(identity_of(slug), slug); };
    const TagHead* root = vocabulary.find(typed.identity, typed.spelling);
    if (root == nullptr || root == vocabulary.find(typed.identity, "")) {
        ask_for(typed.slug);
    }
    if (root != nullptr) {
        ask_for(root->slug);
        for (const Name& name : names_to_ask_for(visibility, *root)) {
            if (name.pin.empty()) {
                ask_for(slug_of(name.spelling));
                if (has_gained_minus(name.identity, name.spelling)) {
                    ask_for(name.identity);
                }
            }
        }
    }
    std::vector<Query> names;
    names.reserve(slugs.size());
    for (const auto& [identity, slug] : slugs) {
        names.push_back({Query::Kind::Name, slug, slug, identity, {}});
    }
    return list_of(Query::Kind::Or, std::move(names));
}

}  // namespace

// A name that leads to a tag of its own identity stays as it is, so as not to reveal that the tag exists.
void make_canonical(Vocabulary& vocabulary, std::string_view spelling, std::string& slug) {
    const TagHead* root = vocabulary.find(identity_of(slug), spelling);
    if (root != nullptr && compare_identities(root->slug, slug) != 0) {
        slug = root->slug;
    }
}

void widen_names(Visibility& visibility, Query& query, size_t& terms) {
    if (query.kind == Query::Kind::Name) {
        query = any_name_of(visibility, query);
        terms += std::max<size_t>(query.children.size(), 1);
        check_term_count(terms);
        return;
    }
    for (Query& child : query.children) {
        widen_names(visibility, child, terms);
    }
}

}  // namespace tagging
