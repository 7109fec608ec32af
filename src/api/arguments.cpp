#include "api/arguments.h"

#include "core/names/name.h"
#include "storage/tenants/routes.h"

namespace tagging {

ServiceArguments::ServiceArguments(FunctionCallInfo fcinfo) : Arguments(fcinfo) {
    pg::require_matching_version();
    apply_routed_timeout();
}

std::optional<std::string_view> ServiceArguments::optional_tenant() {
    const auto tenant = optional<std::string_view>();
    return tenant ? std::optional(check_tenant(*tenant)) : tenant;
}

pg::Texts ServiceArguments::items() {
    constexpr size_t kMaxItemsInCall = 10000;
    auto keys = required<pg::Texts>("items");
    check_count(keys.size(), kMaxItemsInCall, "items in one call");
    return keys;
}

std::optional<std::string_view> ServiceArguments::scope() {
    const auto scope = optional<std::string_view>();
    return scope ? std::optional(check_scope(*scope)) : scope;
}

std::string_view ServiceArguments::required_scope(std::string_view name) {
    return check_scope(required<std::string_view>(name, "An empty string stands for no scope."));
}

size_t ServiceArguments::max_rows(std::string_view name) {
    const auto rows = optional<int64_t>();
    if (rows && *rows < 0) {
        throw Error(sqlstate::kBadArgument, concat(name, " must not be negative"), {},
                    "NULL returns all rows.");
    }
    return rows ? static_cast<size_t>(*rows) : SIZE_MAX;
}

Prefix ServiceArguments::prefix() {
    return Prefix::of_typed(optional<std::string_view>().value_or(""));
}

TagWrite ServiceArguments::tags_on_item() {
    TagWrite write{item(), given_tags(required<pg::Texts>("tags"))};
    write.actor = actor();
    return write;
}

Selection ServiceArguments::narrowed(Query query) {
    Selection selection{std::move(query)};
    if (const auto filter = optional<pg::Raw>()) {
        selection.filter = pg::Json::of(*filter);
    }
    selection.item_types = optional<pg::Texts>();
    return selection;
}

Viewpoint ServiceArguments::vocabulary_viewpoint() {
    return {SeenScopes(optional<pg::Raw>()), actor()};
}

Viewpoint ServiceArguments::viewpoint_after_scopes() {
    Viewpoint viewpoint{SeenScopes(std::nullopt), actor()};
    if (const auto permit = optional<std::string_view>()) {
        viewpoint.permit.emplace(*permit);
    }
    if (const auto least = optional<double>()) {
        // Taggings that 0.1.0 stored hold a real as it was widened.
        viewpoint.min_confidence = std::min(check_confidence(*least), as_written(*least));
    }
    return viewpoint;
}

Viewpoint ServiceArguments::item_viewpoint() {
    const auto scopes = optional<pg::Raw>();
    Viewpoint viewpoint = viewpoint_after_scopes();
    viewpoint.scopes = SeenScopes(scopes);
    return viewpoint;
}

Viewpoint ServiceArguments::search_viewpoint(Selection& selection) {
    const auto scopes = optional<pg::Raw>();
    Viewpoint viewpoint = viewpoint_after_scopes();
    viewpoint.scopes = SeenScopes(scopes, optional<pg::Raw>());
    selection.item_types = optional<pg::Texts>();
    if (const auto filter = optional<pg::Raw>()) {
        selection.filter = pg::Json::of(*filter);
    }
    selection.among = optional<pg::Texts>();
    return viewpoint;
}

}  // namespace tagging
