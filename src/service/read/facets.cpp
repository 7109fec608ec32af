#include "service/read/facets.h"

namespace tagging {

int64_t Facets::count_with(TagId root) {
    return visibility_.reader().index.count(intersection_of({visibility_.items_with(root), items_}));
}

std::vector<CountedTag> Facets::top(const Prefix& prefix, size_t limit, const std::vector<TagId>& left_out) {
    // For so few tags, an intersection for each is quicker than a look at the tags of every item.
    constexpr size_t kMaxTagsCountedApart = 16;
    Reader& reader = visibility_.reader();
    if (!items_ || limit == 0) {
        return {};
    }
    const Merges& merges = reader.vocabulary.merges();
    const std::vector<TagId> with_prefix =
        prefix.identity.empty() ? std::vector<TagId>() : reader.vocabulary.with_prefix(prefix);
    if (!counted_ && (prefix.identity.empty() || with_prefix.size() > kMaxTagsCountedApart)) {
        counted_ = reader.implied.count_tags_on(items_);
    }
    const auto most_items_of = [&](TagId root) -> int64_t {
        return counted_ ? merges.sum_over_members(root, counted_->by_tag) : reader.index.highest_item();
    };
    const auto offer_all = [&](Shortlist& shortlist) {
        if (prefix.identity.empty()) {
            offer_counted(shortlist, merges, counted_->by_tag, counted_->few);
        }
        for (const TagId root : with_prefix) {
            shortlist.offer(root, most_items_of(root));
        }
    };
    return top_tags(reader, limit, offer_all, [&](TagId root) -> std::optional<int64_t> {
        int64_t items = std::ranges::binary_search(left_out, root) ? 0 : most_items_of(root);
        if (items > 0 && !(counted_ && visibility_.is_counted_exactly(root))) {
            items = count_with(root);
        }
        return items > 0 ? std::optional(items) : std::nullopt;
    });
}

}  // namespace tagging
