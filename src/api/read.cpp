// The entry points of sql/api/31_read.sql.
#include "api/arguments.h"
#include "core/names/name.h"
#include "service/read/facets.h"
#include "service/read/search.h"
#include "service/read/suggest.h"
#include "service/read/tags_of.h"

namespace tagging {

namespace {

Filter read_query(ServiceArguments& arguments) {
    return {parse_query(arguments.required<std::string_view>("query")), {}};
}

}  // namespace

TAGGING_FUNCTION(tags_of) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const pg::Texts keys = arguments.items();
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.item_viewpoint(), [&](Visibility& visibility) {
        for_each_seen_item(visibility, keys, [&](const Item& item) {
            const std::vector<Tagging> taggings = item.taggings();
            for (const auto [root, shown] : visibility.shown_of(taggings)) {
                rows.add(item.key, root->slug, root->name, kSourceNames[static_cast<size_t>(shown->source)],
                         shown->confidence, shown->actor, shown->added_at);
            }
        });
    });
    return rows.finish();
}

TAGGING_FUNCTION(search) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Filter filter = read_query(arguments);
    Paging paging{arguments.word<Sort>(kSortNames, "sort"), arguments.max_rows(), {}};
    check_sort(paging.sort, filter.query);
    if (const auto after = arguments.optional<std::string_view>()) {
        paging.after = parse_cursor(paging.sort, *after);
    }
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.search_viewpoint(filter), [&](Visibility& visibility) {
        search(visibility, filter, paging, [&](const ItemSummary& item, std::string_view cursor) {
            const std::string_view key = item.key;
            const size_t colon = key.rfind(':');
            const auto type =
                colon != std::string_view::npos ? std::optional(key.substr(0, colon)) : std::nullopt;
            rows.add(key, type, type ? key.substr(colon + 1) : key, scope_or_null(item.scope),
                     item.restricted, cursor);
        });
    });
    return rows.finish();
}

TAGGING_FUNCTION(count_items) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Filter filter = read_query(arguments);
    int64_t count = 0;
    read_as(tenant, arguments.search_viewpoint(filter), [&](Visibility& visibility) {
        count = visibility.reader().index.count(visibility.permitted(reachable_matches(visibility, filter)));
    });
    PG_RETURN_INT64(count);
}

TAGGING_FUNCTION(facets) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Filter filter = read_query(arguments);
    const Prefix prefix = arguments.prefix();
    const size_t limit = arguments.max_rows();
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.search_viewpoint(filter), [&](Visibility& visibility) {
        for (const auto [tag, items] : facets(visibility, filter, prefix, limit)) {
            rows.add(tag->slug, tag->name, items);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(suggest) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto typed = arguments.required<std::string_view>("prefix", "An empty prefix gives the top tags.");
    if (typed.size() > kMaxTypedNameBytes) {
        throw Error(sqlstate::kTooLong, "prefix is too long",
                    concat("It has ", typed.size(), " bytes, and the limit is ", kMaxTypedNameBytes, "."));
    }
    const auto sort = arguments.word<SuggestSort>(kSuggestSortNames, "sort");
    const size_t limit = arguments.max_rows();
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.vocabulary_viewpoint(), [&](Visibility& visibility) {
        for (const auto& [counted, matched] : suggest(visibility, typed, sort, limit)) {
            rows.add(counted.tag->slug, counted.tag->name, counted.items, matched);
        }
    });
    return rows.finish();
}

}  // namespace tagging
