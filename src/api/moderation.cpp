// The entry points of sql/api/50_rules.sql and 51_review.sql.
#include "api/arguments.h"
#include "service/moderation/allowlists.h"
#include "service/moderation/blocklist.h"
#include "service/moderation/review.h"
#include "service/vocabulary/curation.h"

namespace tagging {
namespace {

// tags, prefixes
std::vector<BlockedName> read_entries(ServiceArguments& arguments) {
    const auto names = arguments.required<pg::Texts>("tags");
    return blocklist_entries(names, arguments.flag());
}

// A last colon would make a list that guards nothing.
std::string_view read_item_type(ServiceArguments& arguments) {
    const auto type = arguments.required<std::string_view>("item_type");
    if (type.empty() || type.ends_with(':')) {
        throw Error(sqlstate::kBadArgument, concat("invalid item type ", in_quotes(type)), {},
                    "The type of item \"jira:issue:1\" is \"jira:issue\", or \"jira\".");
    }
    return check_item_key(type);
}

Datum decide_on_tag(FunctionCallInfo fcinfo, Decision decision) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    const Actor actor = arguments.actor();
    curate_tag(tenant, tag, Hold::Curate,
               [&](Writer& writer, Tag& root) { decide(writer, root, decision, actor); });
    PG_RETURN_VOID();
}

}  // namespace

TAGGING_FUNCTION(block_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::vector<BlockedName> entries = read_entries(arguments);
    pg::Rows rows(fcinfo);
    for (const Tag& tag : block_names(tenant, entries, arguments.actor())) {
        rows.add(tag.slug, tag.name);
    }
    return rows.finish();
}

TAGGING_FUNCTION(unblock_tags) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::vector<BlockedName> entries = read_entries(arguments);
    unblock_names(tenant, entries, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(list_blocked) {
    pg::Rows rows(fcinfo);
    read_tenant(ServiceArguments(fcinfo).tenant(), Right::Curate, [&](Reader& reader) {
        for (const BlockedName& entry : reader.blocklist.all()) {
            rows.add(entry.spelling, entry.is_prefix);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(set_allowlist) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view type = read_item_type(arguments);
    const auto tags = given_tags(arguments.required<pg::Texts>(
        "tags", "An empty array allows no tag, and tagging.drop_allowlist allows all."));
    set_allowlist(tenant, type, tags, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(drop_allowlist) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view type = read_item_type(arguments);
    drop_allowlist(tenant, type, arguments.actor());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(list_allowed) {
    pg::Rows rows(fcinfo);
    read_tenant(ServiceArguments(fcinfo).tenant(), Right::Curate, [&](Reader& reader) {
        for (const auto& [type, slugs] : allowlists(reader)) {
            rows.add(type, slugs);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(flag_tag) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    const auto actor = arguments.required<std::string_view>("actor", "Flags are counted by actor.");
    if (!check_actor(actor)) {
        throw Error(sqlstate::kBadArgument, "actor must not be empty", {}, "Flags are counted by actor.");
    }
    flag_tag(tenant, tag, actor, arguments.optional<std::string_view>());
    PG_RETURN_VOID();
}

TAGGING_FUNCTION(review_queue) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const size_t limit = arguments.max_rows();
    pg::Rows rows(fcinfo);
    read_tenant(tenant, Right::Curate, [&](Reader& reader) {
        for (const auto& [tag, queued_at, items, flags, reasons] : review_queue(reader, limit)) {
            const std::string_view cause = tag.state == TagState::Pending ? "new" : "flagged";
            rows.add(tag.id, tag.slug, tag.name, cause, queued_at, tag.created_by, items, flags, reasons);
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(approve_tag) {
    return decide_on_tag(fcinfo, Decision::Approve);
}

TAGGING_FUNCTION(reject_tag) {
    return decide_on_tag(fcinfo, Decision::Reject);
}

TAGGING_FUNCTION(hide_tag) {
    return decide_on_tag(fcinfo, Decision::Hide);
}

TAGGING_FUNCTION(unhide_tag) {
    return decide_on_tag(fcinfo, Decision::Unhide);
}

}  // namespace tagging
