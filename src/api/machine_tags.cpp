// The entry points of sql/api/55_machine_tags.sql and sql/service/55_machine_tags.sql that read.
#include "service/read/machine_tags.h"

#include "api/arguments.h"
#include "core/query/cursor.h"
#include "service/read/tags_of.h"

namespace tagging {

TAGGING_FUNCTION(suggestions_of) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const pg::Texts keys = arguments.items();
    pg::Rows rows(fcinfo);
    const auto add_row = [&](const ItemSummary& item, const TagHead& root, const Tagging& given) {
        rows.add(item.key, root.slug, root.name, given.confidence, given.actor, given.added_at);
    };
    read_as(tenant, arguments.item_viewpoint(), [&](Visibility& visibility) {
        for_each_seen_item(visibility, keys,
                           [&](const Item& item) { visit_suggestions(visibility, item, add_row); });
    });
    return rows.finish();
}

TAGGING_FUNCTION(list_suggestions) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto tag = arguments.optional<std::string_view>();
    const size_t max_items = arguments.max_rows();
    std::optional<ItemNumber> after;
    if (const auto cursor = arguments.optional<std::string_view>()) {
        after = parse_cursor(Sort::Newest, *cursor).item;
    }
    pg::Rows rows(fcinfo);
    const auto add_row = [&](const ItemSummary& item, const TagHead& root, const Tagging& given) {
        rows.add(item.key, root.slug, root.name, given.confidence, given.actor, given.added_at,
                 format_cursor(Sort::Newest, {item.number}));
    };
    read_as(tenant, arguments.item_viewpoint(),
            [&](Visibility& visibility) { list_suggestions(visibility, tag, max_items, after, add_row); });
    return rows.finish();
}

}  // namespace tagging
