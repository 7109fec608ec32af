// The entry points of sql/api/43_canonical.sql.

#include "service/read/canonical.h"
#include "api/arguments.h"
#include "core/tagset/tag_list.h"
#include "types/tagset.h"

namespace tagging {

namespace {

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
