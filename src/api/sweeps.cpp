// The entry points of sql/api/42_sweeps.sql.
#include "service/write/sweeps.h"

#include "api/arguments.h"
#include "service/upkeep/erasure.h"
#include "service/vocabulary/curation.h"

namespace tagging {

TAGGING_FUNCTION(delete_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    PG_RETURN_INT64(delete_tag(tenant, tag, arguments.actor()));
}

TAGGING_FUNCTION(retag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    Query query = parse_query(arguments.required<std::string_view>("query"));
    TagWrite adding{{}, given_tags(arguments.optional<pg::Texts>().value_or(pg::Texts()))};
    const std::vector<GivenTag> removing = given_tags(arguments.optional<pg::Texts>().value_or(pg::Texts()));
    adding.actor = arguments.actor();
    Selection selection = arguments.narrowed(std::move(query));
    Viewpoint viewpoint{SeenScopes(arguments.optional<pg::Raw>()), adding.actor};
    if (const auto permit = arguments.optional<std::string_view>()) {
        viewpoint.permit.emplace(*permit);
    }
    selection.among = arguments.optional<pg::Texts>();
    adding.source = arguments.word<Source>(kSourceNames, "source");
    check_confidence_for(adding.source, std::nullopt);
    PG_RETURN_INT64(retag(tenant, selection, viewpoint, adding, removing));
}

TAGGING_FUNCTION(move_scope) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view from = arguments.required_scope("from_scope");
    const std::string_view into = arguments.required_scope("into_scope");
    PG_RETURN_INT64(move_scope(tenant, from, into, arguments.actor()));
}

TAGGING_FUNCTION(delete_scope) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view scope = arguments.required_scope("scope");
    PG_RETURN_INT64(delete_scope(tenant, scope, arguments.actor()));
}

TAGGING_FUNCTION(forget_actor) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto actor = arguments.required<std::string_view>("actor");
    check_actor(actor);
    PG_RETURN_INT64(forget_actor(tenant, actor, arguments.flag()));
}

TAGGING_FUNCTION(delete_tenant) {
    PG_RETURN_BOOL(delete_tenant(ServiceArguments(fcinfo).tenant()));
}

}  // namespace tagging
