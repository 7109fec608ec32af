#include "service/read/facets.h"

namespace tagging {

std::vector<CountedTag> facets(Visibility& visibility, const Filter& filter, const Prefix& prefix,
                               size_t limit) {
    Reader& reader = visibility.reader();
    const ItemSet matches = visibility.permitted(reachable_matches(visibility, filter));
    if (!matches) {
        return {};
    }
    const FacetCounts counted = reader.index.count_tags_on(matches);
    const std::vector<int32_t>& counts = counted.by_tag;
    const std::vector<TagId> named = tags_named_in(reader.vocabulary, filter.query);
    const Merges& merges = reader.vocabulary.merges();
    const std::vector<TagId> with_prefix =
        prefix.identity.empty() ? std::vector<TagId>() : reader.vocabulary.with_prefix(prefix);

    const auto offer_all = [&](Shortlist& shortlist) {
        if (prefix.identity.empty()) {
            offer_counted(shortlist, merges, counts, counted.few);
        }
        for (const TagId root : with_prefix) {
            shortlist.offer(root, merges.sum_over_members(root, counts));
        }
    };
    return top_tags(reader, limit, offer_all, [&](TagId root) -> std::optional<int64_t> {
        int64_t items = std::ranges::binary_search(named, root) ? 0 : merges.sum_over_members(root, counts);
        if (items > 0 && !visibility.is_plain(root)) {
            items = reader.index.count(intersection_of({visibility.items_with(root), matches}));
        }
        return items > 0 ? std::optional(items) : std::nullopt;
    });
}

}  // namespace tagging
