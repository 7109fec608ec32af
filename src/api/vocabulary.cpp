// The entry points of sql/api/40_vocabulary.sql.
#include "api/arguments.h"
#include "service/read/tag_details.h"
#include "service/vocabulary/curation.h"
#include "service/vocabulary/names.h"
#include "service/vocabulary/split.h"

namespace tagging {

namespace {

VisitTag add_to(pg::Rows& rows) {
    return [&rows](const Tag& tag, int64_t items) {
        rows.add(tag.id, tag.slug, tag.name, tag.description, tag.color, tag.created_by, tag.archived, items,
                 tag.listed, tag.created_at);
    };
}

Datum archive(FunctionCallInfo fcinfo, bool archived) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    set_archived(tenant, tag, archived, arguments.actor());
    PG_RETURN_VOID();
}

}  // namespace

TAGGING_FUNCTION(list_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.vocabulary_viewpoint(),
            [&](Visibility& visibility) { list_tags(visibility, add_to(rows)); });
    return rows.finish();
}

TAGGING_FUNCTION(get_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const TypedName name(arguments.tag());
    pg::Rows rows(fcinfo);
    read_as(tenant, arguments.vocabulary_viewpoint(),
            [&](Visibility& visibility) { get_tag(visibility, name, add_to(rows)); });
    return rows.finish();
}

TAGGING_FUNCTION(upsert_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto name = arguments.required<std::string_view>("tag_name");
    TagFields fields;
    fields.description = arguments.optional<std::string_view>();
    fields.color = arguments.optional<std::string_view>();
    const Actor actor = arguments.actor();
    fields.slug = arguments.optional<std::string_view>();
    fields.listed = arguments.optional<bool>();
    const auto [tag, created] = upsert_tag(tenant, name, fields, actor);
    return pg::record_of(fcinfo, tag.id, tag.slug, tag.name, created);
}

TAGGING_FUNCTION(add_synonym) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto synonym = arguments.required<std::string_view>("synonym");
    const std::string_view tag = arguments.tag();
    const bool merge = arguments.flag();
    add_synonym(tenant, synonym, tag, merge, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(remove_synonym) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto synonym = arguments.required<std::string_view>("synonym");
    remove_synonym(tenant, synonym, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(rename_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    const auto new_name = arguments.required<std::string_view>("new_name");
    const Actor actor = arguments.actor();
    rename_tag(tenant, tag, new_name, arguments.optional<std::string_view>(), actor);
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(split_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto spelling = arguments.required<std::string_view>("spelling");
    const auto slug = arguments.optional<std::string_view>();
    PG_RETURN_INT64(split_tag(tenant, spelling, slug, arguments.actor()));
}

TAGGING_FUNCTION(archive_tag) {
    return archive(fcinfo, true);
}

TAGGING_FUNCTION(unarchive_tag) {
    return archive(fcinfo, false);
}

}  // namespace tagging
