// The entry points of sql/api/43_canonical.sql.
#include <map>

#include "api/arguments.h"
#include "core/names/name.h"
#include "core/tagset/tag_list.h"
#include "service/read/seen_names.h"
#include "types/tagset.h"

namespace tagging {

namespace {

// A name that leads to a tag of its own identity stays as it is, which tells nobody that the tag exists.
void make_canonical(Vocabulary& vocabulary, std::string_view spelling, std::string& slug) {
    const TagHead* root = vocabulary.find(identity_of(slug), spelling);
    if (root != nullptr && compare_identities(root->slug, slug) != 0) {
        slug = root->slug;
    }
}

// Nothing is left to tell who saw a private name, so only a caller who sees every scope gets it.
std::vector<Name> names_to_ask_for(Visibility& visibility, const TagHead& root) {
    if (!visibility.reaches_every_scope()) {
        return visibility.items_of(root.id) ? seen_names_of(visibility, root) : std::vector<Name>();
    }
    Reader& reader = visibility.reader();
    std::vector<Name> names;
    for (const TagId member : reader.vocabulary.members_of(root.id)) {
        std::ranges::move(reader.store.all<Name>(pg::Where(Name::kByTag).is(root.tenant, member)),
                          std::back_inserter(names));
    }
    return names;
}

// A column keeps the name that a tag had when the row was written, so a name stands for all of its tag's.
// A pinned spelling is left out: in a column, its identity is another tag's.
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

// `read_names` takes the argument "tags" and a function to hand each name to.
template <typename Tags, typename ReadNames>
Datum canonical_set(FunctionCallInfo fcinfo, ReadNames read_names) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto tags = arguments.optional<Tags>();
    std::vector<std::string> spellings;
    std::vector<std::string> slugs;
    if (tags) {
        read_names(*tags, [&](std::string_view name) {
            if (!is_blank(name)) {
                check_count(slugs.size() + 1, kMaxTagsInSet, "tags in one call");
                slugs.push_back(slug_of(spellings.emplace_back(name)));
            }
        });
    }
    read_tenant(tenant, Right::Read, [&](Reader& reader) {
        for (size_t i = 0; i < slugs.size(); ++i) {
            make_canonical(reader.vocabulary, spellings[i], slugs[i]);
        }
    });
    if (!tags) {
        PG_RETURN_NULL();
    }
    return types::tagset_datum(slugs);
}

}  // namespace

TAGGING_FUNCTION(canonical_tags) {
    return canonical_set<pg::Raw>(fcinfo, [](pg::Raw tags, const auto& take_name) {
        std::ranges::for_each(types::slugs_of(tags.datum), take_name);
    });
}

TAGGING_FUNCTION(canonical_tags_of_list) {
    return canonical_set<std::string_view>(fcinfo, read_tag_list);
}

TAGGING_FUNCTION(canonical_tags_of_array) {
    return canonical_set<pg::Texts>(fcinfo, [](const pg::Texts& names, const auto& take_name) {
        for (const auto& name : names) {
            take_name(name.value_or(""));
        }
    });
}

TAGGING_FUNCTION(canonical_query) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Query query = parse_query(arguments.required<std::string_view>("query"));
    const Viewpoint viewpoint{SeenScopes(PG_NARGS() > 2 ? arguments.optional<pg::Raw>() : std::nullopt)};
    read_as(tenant, viewpoint, [&](Visibility& visibility) {
        size_t terms = 0;
        widen_names(visibility, query, terms);
    });
    // By way of its text, so that no query comes out that is past a limit and could not be restored.
    return types::tagquery_from_text(format_query(query));
}

}  // namespace tagging
