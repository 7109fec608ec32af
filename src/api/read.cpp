// The entry points of sql/api/31_read.sql.
#include "api/arguments.h"
#include "core/names/name.h"
#include "service/read/suggest.h"
#include "service/read/tags_of.h"

namespace tagging {

TAGGING_FUNCTION(tags_of) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const pg::Texts keys = arguments.items();
    const Viewpoint viewpoint = arguments.item_viewpoint();
    const bool with_implied = arguments.flag();
    pg::Rows rows(fcinfo);
    read_as(tenant, viewpoint, [&](Visibility& visibility) {
        for_each_seen_item(visibility, keys, [&](const Item& item) {
            const std::vector<Tagging> taggings = item.taggings();
            std::vector<Visibility::Shown> tags = visibility.shown_of(taggings);
            const size_t carried = tags.size();
            if (with_implied) {
                visibility.add_implied(tags);
            }
            for (size_t i = 0; i < tags.size(); ++i) {
                const auto [root, shown] = tags[i];
                rows.add(item.key, root->slug, root->name,
                         i < carried ? kSourceNames[static_cast<size_t>(shown->source)] : "implied",
                         shown->confidence, shown->actor, shown->added_at);
            }
        });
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
