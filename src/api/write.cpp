// The entry points of sql/api/30_write.sql, and those of sql/api/55_machine_tags.sql that write.
#include "api/arguments.h"

namespace tagging {

namespace {

// item, tags, scope, restricted, actor, source, confidences
TagWrite read_tag_write(ServiceArguments& arguments) {
    TagWrite write{arguments.item(), {}};
    const auto names = arguments.required<pg::Texts>("tags", "An empty array stands for no tags.");
    write.placement = {arguments.scope(), arguments.optional<bool>()};
    write.actor = arguments.actor();
    write.source = arguments.word<Source>(kSourceNames, "source");
    write.tags = given_tags(names, write.source, arguments.optional<std::vector<std::optional<double>>>());
    return write;
}

Datum rows_of(FunctionCallInfo fcinfo, const std::vector<TagOutcome>& outcomes) {
    pg::Rows rows(fcinfo);
    for (const TagOutcome& tag : outcomes) {
        rows.add(tag.id, tag.slug, tag.name, kOutcomeNames[static_cast<size_t>(tag.outcome)]);
    }
    return rows.finish();
}

}  // namespace

TAGGING_FUNCTION(add_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    return rows_of(fcinfo, add_tags(tenant, read_tag_write(arguments)));
}

TAGGING_FUNCTION(set_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const TagWrite write = read_tag_write(arguments);
    Replacing replacing;
    if (const auto seen = arguments.optional<pg::Texts>()) {
        replacing.seen = given_tags(*seen);
    }
    replacing.prefix = arguments.prefix();
    return rows_of(fcinfo, set_tags(tenant, write, replacing));
}

TAGGING_FUNCTION(remove_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const TagWrite write = arguments.tags_on_item();
    const bool only_own = arguments.flag();
    if (only_own && !write.actor) {
        throw Error(sqlstate::kNullArgument, "only_own needs an actor");
    }
    return rows_of(fcinfo, remove_tags(tenant, write, only_own));
}

TAGGING_FUNCTION(move_item) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view item = arguments.item();
    const std::string_view scope = arguments.required_scope("scope");
    move_item(tenant, item, scope, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(restrict_item) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view item = arguments.item();
    const bool restricted = arguments.required<bool>("restricted");
    restrict_item(tenant, item, restricted, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(delete_item) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view item = arguments.item();
    delete_item(tenant, item, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(confirm_suggestions) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    return rows_of(fcinfo, confirm_suggestions(tenant, arguments.tags_on_item()));
}

TAGGING_FUNCTION(reject_suggestions) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    return rows_of(fcinfo, reject_suggestions(tenant, arguments.tags_on_item()));
}

}  // namespace tagging
