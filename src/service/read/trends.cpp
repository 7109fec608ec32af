#include "service/read/trends.h"

#include <cmath>

#include "core/base/sorting.h"
#include "service/read/taggings.h"

namespace tagging {
namespace {

void walk_period(Reader& reader, const std::optional<std::vector<TagId>>& tags, Period period,
                 const std::function<void(Microseconds, ItemNumber)>& visit) {
    reader.index.walk_back(tags, {period.end + period.overrun, kAfterAllTaggings.item},
                           [&](TimeAndItem entry) {
                               pg::check_for_interrupts();
                               if (entry.time > period.start) {
                                   visit(entry.time, static_cast<ItemNumber>(entry.item));
                               }
                               return entry.time > period.start;
                           });
}

void visit_made_at(Reader& reader, Microseconds time, ItemNumber number, const VisitTagging& visit) {
    const auto item = reader.items.item(number);
    std::vector<Tagging> made = item.taggings();
    std::erase_if(made,
                  [&](const Tagging& tagging) { return tagging.added_at != time || !tagging.active(); });
    for (const Tagging& tagging : taggings_by_root(reader.vocabulary, std::move(made))) {
        visit(item, tagging);
    }
}

int64_t count_distinct(std::vector<ItemNumber> items) {
    sort_unique(items);
    return std::ssize(items);
}

// Only a tag that not everyone sees needs its items' rows.
int64_t count_items_given(Visibility& visibility, Membership& seen, const TagHead& root, Period period) {
    Reader& reader = visibility.reader();
    std::vector<ItemNumber> items;
    const auto note_if_shown = [&](const Item& item, const Tagging& tagging) {
        if (tagging.tag == root.id && visibility.sees(root, tagging)) {
            items.push_back(item.number);
        }
    };
    walk_period(reader, reader.vocabulary.members_of(root.id), period,
                [&](Microseconds time, ItemNumber number) {
                    if (!seen.contains(number)) {
                        return;
                    }
                    if (root.state == TagState::Visible) {
                        items.push_back(number);
                    } else {
                        visit_made_at(reader, time, number, note_if_shown);
                    }
                });
    return count_distinct(std::move(items));
}

double length_of(Period period) {
    return static_cast<double>(period.end) - static_cast<double>(period.start);
}

bool ranks_before(const Trend& left, const Trend& right) {
    return left.score != right.score ? left.score > right.score : left.tag->slug < right.tag->slug;
}

}  // namespace

void for_each_tagging(Reader& reader, Period period, const std::function<bool(ItemNumber)>& wanted,
                      const VisitTagging& visit) {
    walk_period(reader, std::nullopt, period, [&](Microseconds time, ItemNumber number) {
        if (wanted(number)) {
            visit_made_at(reader, time, number, visit);
        }
    });
}

std::vector<Trend> trending(Visibility& visibility, Period period, Period baseline, size_t limit) {
    Reader& reader = visibility.reader();
    Membership seen(visibility.reachable({}));
    std::vector<std::pair<TagId, ItemNumber>> given;
    for_each_tagging(
        reader, period, [&](ItemNumber number) { return seen.contains(number); },
        [&](const Item& item, const Tagging& tagging) {
            // Plain tags are read later, in the order of their ids.
            if (visibility.is_plain(tagging.tag) ||
                visibility.sees(reader.vocabulary.tag(tagging.tag), tagging)) {
                given.emplace_back(tagging.tag, item.number);
            }
        });

    // A tag scores at most its count, so the baselines of most need not be read.
    std::vector<Trend> candidates;
    sort_unique(given);
    for (const auto& [root, item] : given) {
        if (candidates.empty() || candidates.back().tag->id != root) {
            candidates.push_back({&reader.vocabulary.tag(root), 0, 0, 0});
        }
        candidates.back().score = static_cast<double>(++candidates.back().items);
    }
    const auto ranks_after = [](const Trend& left, const Trend& right) { return ranks_before(right, left); };
    std::ranges::make_heap(candidates, ranks_after);
    std::vector<Trend> best;  // a heap, with the worst on top
    for (; !candidates.empty(); candidates.pop_back()) {
        std::ranges::pop_heap(candidates, ranks_after);
        Trend trend = candidates.back();
        if (best.size() == limit && (limit == 0 || !ranks_before(trend, best.front()))) {
            break;
        }
        trend.expected = static_cast<double>(count_items_given(visibility, seen, *trend.tag, baseline)) *
                         length_of(period) / length_of(baseline);
        trend.score = (trend.score - trend.expected) / std::sqrt(trend.expected + 1);
        best.push_back(trend);
        std::ranges::push_heap(best, ranks_before);
        if (best.size() > limit) {
            std::ranges::pop_heap(best, ranks_before);
            best.pop_back();
        }
    }
    std::ranges::sort(best, ranks_before);
    return best;
}

}  // namespace tagging
