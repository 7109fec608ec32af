// The entry points of sql/api/32_search.sql.
#include "api/arguments.h"
#include "pg/estimates.h"
#include "service/fields/definitions.h"
#include "service/read/browse.h"
#include "service/read/facets.h"
#include "service/read/relevance.h"

namespace tagging {
namespace {

Selection read_query(ServiceArguments& arguments) {
    return {parse_query(arguments.required<std::string_view>("query"))};
}

// sort, max_rows, after
Paging read_paging(ServiceArguments& arguments) {
    return {arguments.optional<std::string_view>(), arguments.max_rows(),
            arguments.optional<std::string_view>()};
}

// For a tenant that does not exist `read` gets no visibility, and can still refuse what is wrong with the
// call.
template <typename Read>
void read_selection(std::string_view tenant, const Viewpoint& viewpoint, const Selection& selection,
                    Read read) {
    if (!read_as(tenant, viewpoint,
                 [&](Visibility& visibility) { read(&visibility, field_finder(visibility.reader())); })) {
        pg::Store store(pg::Access::Read);
        const FindField find_field = [&](std::string_view name) {
            return field_named(store, missing_tenant(tenant), name);
        };
        std::ignore = selection.checked_filters(find_field);
        read(nullptr, find_field);
        store.close();
    }
}

int64_t count_matches(std::string_view tenant, const Viewpoint& viewpoint, const Selection& selection) {
    int64_t count = 0;
    read_selection(tenant, viewpoint, selection,
                   [&](Visibility* visibility, const FindField& /*find_field*/) {
                       if (visibility != nullptr) {
                           count = visibility->reader().index.count(
                               visibility->permitted(Matcher(*visibility, selection).matches()));
                       }
                   });
    return count;
}

// Counting is for calls that ask for many rows. It leaves out restricted items, since a plan runs no permit.
double rows_of_search(pg::PlannedCall& call) {
    constexpr int kTenant = 0;
    constexpr int kQuery = 1;
    constexpr int kMaxRows = 3;
    constexpr int kScopes = 5;
    constexpr int kPermit = 7;
    constexpr double kUsualPage = 20;
    constexpr double kMaxUncounted = 100;
    constexpr double kUsualMatches = 1000;
    if (!call.is_known(kMaxRows)) {
        return kUsualPage;
    }
    const double limit = pg::from_datum<std::optional<int64_t>>(call.argument(kMaxRows)).value_or(INT64_MAX);
    if (limit <= kMaxUncounted) {
        return limit;
    }
    if (!call.is_known(kTenant) || !call.is_known(kQuery) || !call.is_known(kScopes)) {
        return std::min(limit, kUsualMatches);
    }
    call.argument(kPermit).isnull = true;
    ServiceArguments arguments(call.arguments());
    try {
        const std::string_view tenant = arguments.tenant();
        Selection selection = read_query(arguments);
        read_paging(arguments);
        const Viewpoint viewpoint = arguments.search_viewpoint(selection);
        return std::min(limit, static_cast<double>(count_matches(tenant, viewpoint, selection)));
    } catch (const Error&) {
        // The call will raise it, if it is ever made.
        return std::min(limit, kUsualMatches);
    }
}

}  // namespace

TAGGING_FUNCTION(search) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Selection selection = read_query(arguments);
    const Paging paging = read_paging(arguments);
    const Viewpoint viewpoint = arguments.search_viewpoint(selection);
    pg::Rows rows(fcinfo);
    const auto add_row = [&](const ItemSummary& item, std::string_view cursor) {
        rows.add(item.key, item_type_of(item.key), item_id_of(item.key), scope_or_null(item.scope),
                 item.restricted, cursor);
    };
    read_selection(tenant, viewpoint, selection, [&](Visibility* visibility, const FindField& find_field) {
        const Search search(paging, selection.query, find_field);
        if (visibility != nullptr) {
            Matcher matcher(*visibility, selection);
            search.run(*visibility, matcher, add_row);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(estimate_search) {
    return pg::estimate_rows(fcinfo, rows_of_search);
}

TAGGING_FUNCTION(count_items) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Selection selection = read_query(arguments);
    const Viewpoint viewpoint = arguments.search_viewpoint(selection);
    PG_RETURN_INT64(count_matches(tenant, viewpoint, selection));
}

TAGGING_FUNCTION(facets) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Selection selection = read_query(arguments);
    const Prefix prefix = arguments.prefix();
    const size_t limit = arguments.max_rows();
    const Viewpoint viewpoint = arguments.search_viewpoint(selection);
    pg::Rows rows(fcinfo);
    read_selection(tenant, viewpoint, selection,
                   [&](Visibility* visibility, const FindField& /*find_field*/) {
                       if (visibility != nullptr) {
                           Matcher matcher(*visibility, selection);
                           Facets facets(*visibility, visibility->permitted(matcher.matches()));
                           for (const auto [tag, items] : facets.top(prefix, limit, matcher.named_tags())) {
                               rows.add(tag->slug, tag->name, items);
                           }
                       }
                   });
    return rows.finish();
}

TAGGING_FUNCTION(similar_items) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view key = arguments.item();
    const size_t limit = arguments.max_rows();
    const Selection selection = arguments.narrowed({});
    const Viewpoint viewpoint = arguments.item_viewpoint();
    pg::Rows rows(fcinfo);
    const auto add_row = [&](const ItemSummary& item, double score) {
        rows.add(item.key, item_type_of(item.key), item_id_of(item.key), score);
    };
    read_selection(tenant, viewpoint, selection,
                   [&](Visibility* visibility, const FindField& /*find_field*/) {
                       if (visibility != nullptr) {
                           find_similar_items(*visibility, key, selection, limit, add_row);
                       }
                   });
    return rows.finish();
}

TAGGING_FUNCTION(browse) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Selection selection = read_query(arguments);
    const Paging paging = read_paging(arguments);
    const Viewpoint viewpoint = arguments.search_viewpoint(selection);
    const size_t max_facets = arguments.max_rows("max_facets");
    const pg::Texts facet_by = arguments.optional<pg::Texts>().value_or(pg::Texts());
    pg::Raw page{};
    read_selection(tenant, viewpoint, selection, [&](Visibility* visibility, const FindField& find_field) {
        page = Browse(selection, paging, max_facets, facet_by, find_field).run(visibility);
    });
    return page.datum;
}

}  // namespace tagging
