// The entry points of sql/install/43_canonical.sql.
#include "api/arguments.h"
#include "core/name.h"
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

void make_canonical(Vocabulary& vocabulary, Query& query) {
    if (query.kind == Query::Kind::Name) {
        make_canonical(vocabulary, query.spelling, query.slug);
        query.identity = identity_of(query.slug);
    }
    for (Query& child : query.children) {
        make_canonical(vocabulary, child);
    }
}

}  // namespace

TAGGING_FUNCTION(canonical_tags) {
    ModelArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto tags = arguments.optional<pg::Raw>();
    std::vector<std::string> slugs = tags ? types::slugs_of(tags->datum) : std::vector<std::string>();
    read_tenant(tenant, Right::Read, [&](Reader& reader) {
        for (std::string& slug : slugs) {
            make_canonical(reader.vocabulary, slug, slug);
        }
    });
    if (!tags) {
        PG_RETURN_NULL();
    }
    return types::tagset_datum(slugs);
}

TAGGING_FUNCTION(canonical_query) {
    ModelArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Query query = parse_query(arguments.required<std::string_view>("query"));
    read_tenant(tenant, Right::Read, [&](Reader& reader) { make_canonical(reader.vocabulary, query); });
    return types::tagquery_datum(query);
}

}  // namespace tagging
