#include "service/read/recency.h"

namespace tagging {
namespace {

class Recency {
  public:
    Recency(Visibility& visibility, const std::vector<TagId>& candidates,
            const std::function<std::optional<int64_t>(TagId)>& count)
        : visibility_(visibility),
          reader_(visibility.reader()),
          candidates_(candidates),
          count_(count),
          seen_items_(visibility.reachable({})),
          decided_(candidates.size()) {}

    // Going back through all of the tenant's activity soon finds some of many candidates. Among few it is
    // quicker to look up each, so the walk gives up once it has cost as much.
    std::vector<CountedTag> latest(size_t limit) {
        constexpr int64_t kEntriesPerRow = 50;
        constexpr int64_t kEntriesPerLookUp = 300;
        auto budget =
            static_cast<int64_t>(candidates_.size() > limit ? candidates_.size() : 0) * kEntriesPerLookUp;
        reader_.index.walk_back(std::nullopt, kAfterAllTaggings, [&](TimeAndItem entry) {
            if (--budget > 0 && is_seen(entry)) {
                budget -= kEntriesPerRow;
                for (const TagId root : roots_applied_at(entry)) {
                    decide(root, [&] { return entry; });
                }
            }
            return budget > 0 && ranked_.size() < limit;
        });
        const bool walk_sufficed = ranked_.size() >= limit;
        for (size_t i = 0; !walk_sufficed && i < candidates_.size(); ++i) {
            decide(candidates_[i], [&] { return latest_use_of(candidates_[i]); });
        }

        std::ranges::sort(ranked_, [](const auto& left, const auto& right) {
            return left.first != right.first ? left.first > right.first
                                             : left.second.tag->slug < right.second.tag->slug;
        });
        std::vector<CountedTag> tags;
        for (size_t i = 0; i < std::min(limit, ranked_.size()); ++i) {
            tags.push_back(ranked_[i].second);
        }
        return tags;
    }

  private:
    bool is_seen(TimeAndItem entry) { return seen_items_.contains(static_cast<ItemNumber>(entry.item)); }

    std::vector<TagId> roots_applied_at(TimeAndItem entry) {
        std::vector<TagId> roots;
        const auto item = reader_.items.item(static_cast<ItemNumber>(entry.item));
        for (const Tagging& tagging : item.taggings()) {
            if (tagging.added_at == entry.time) {
                if (const TagHead& root = reader_.vocabulary.root_of(tagging.tag);
                    visibility_.sees(root, tagging)) {
                    roots.push_back(root.id);
                    std::ranges::copy_if(reader_.implied.ancestors_of(root.id), std::back_inserter(roots),
                                         [&](TagId ancestor) { return reader_.index.is_visible(ancestor); });
                }
            }
        }
        return roots;
    }

    TimeAndItem latest_use_of(TagId root) {
        const bool shows_to_all =
            reader_.vocabulary.tag(root).state == TagState::Visible &&
            (!reader_.implied.is_implied(root) || reader_.implied.family_of(root).concealed.empty());
        TimeAndItem latest = kBeforeAllTaggings;
        reader_.index.walk_back(
            reader_.implied.tags_leading_to(root), kAfterAllTaggings, [&](TimeAndItem entry) {
                if (is_seen(entry) &&
                    (shows_to_all || std::ranges::count(roots_applied_at(entry), root) > 0)) {
                    latest = entry;
                }
                return latest == kBeforeAllTaggings;
            });
        return latest;
    }

    template <typename LatestUse>
    void decide(TagId root, LatestUse latest_use) {
        const auto place = std::ranges::lower_bound(candidates_, root);
        if (place == candidates_.end() || *place != root || decided_[place - candidates_.begin()]) {
            return;
        }
        decided_[place - candidates_.begin()] = true;
        if (const std::optional<int64_t> items = count_(root)) {
            ranked_.emplace_back(*items > 0 ? latest_use() : kBeforeAllTaggings,
                                 CountedTag{&reader_.vocabulary.tag(root), *items});
        }
    }

    Visibility& visibility_;
    Reader& reader_;
    const std::vector<TagId>& candidates_;
    const std::function<std::optional<int64_t>(TagId)>& count_;
    Membership seen_items_;
    std::vector<bool> decided_;
    std::vector<std::pair<TimeAndItem, CountedTag>> ranked_;
};

}  // namespace

std::vector<CountedTag> latest_tags(Visibility& visibility, const std::vector<TagId>& candidates,
                                    size_t limit,
                                    const std::function<std::optional<int64_t>(TagId root)>& count) {
    return Recency(visibility, candidates, count).latest(limit);
}

}  // namespace tagging
