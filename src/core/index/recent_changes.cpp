#include "core/index/recent_changes.h"

#include <algorithm>

#include "core/base/prefetch.h"

namespace tagging {

uint32_t RecentChanges::hash_of(std::string_view list) {
    return static_cast<uint32_t>(mixed(stable_hash(list), 32));
}

std::span<const size_t> RecentChanges::starting_with(std::string_view prefix) const {
    const auto list_at = [this](size_t start) { return fragment_at(start).list; };
    if (sorted_ < std::ssize(in_order_)) {
        const auto precedes = [&](size_t left, size_t right) {
            return order_of(list_at(left), list_at(right)) < 0;
        };
        const auto first_new = in_order_.begin() + std::exchange(sorted_, std::ssize(in_order_));
        std::stable_sort(first_new, in_order_.end(), precedes);
        // Mostly a few join many, so each one's place is searched for, from the last back.
        const std::vector<size_t> added(in_order_.rbegin(), std::make_reverse_iterator(first_new));
        auto old_end = first_new;
        auto placed = in_order_.end();
        for (const size_t next : added) {
            const auto later = std::upper_bound(in_order_.begin(), old_end, next, precedes);
            placed = std::move_backward(later, std::exchange(old_end, later), placed);
            *--placed = next;
        }
    }
    const auto first = std::ranges::partition_point(
        in_order_, [&](size_t start) { return order_of(list_at(start), prefix) < 0; });
    return {first, std::partition_point(first, in_order_.end(),
                                        [&](size_t start) { return list_at(start).starts_with(prefix); })};
}

void RecentChanges::prefetch() const {
    constexpr size_t kShortBytes = 2048;
    if (!blocks_.empty() && blocks_.size() <= kShortBytes) {
        tagging::prefetch(heads_.data(), std::span(heads_).size_bytes());
        tagging::prefetch(links_.data(), std::span(links_).size_bytes());
        tagging::prefetch(blocks_.data(), blocks_.size());
    }
}

void RecentChanges::chain(uint32_t link) {
    links_[link].next = std::exchange(heads_[links_[link].hash & (heads_.size() - 1)], link + 1);
}

ItemNumber RecentChanges::add(std::string_view block) {
    std::vector<ItemNumber> items;
    const size_t first_new = links_.size();
    // The format's byte comes first.
    size_t start = blocks_.size() + 1;
    FragmentReader fragments(block);
    for (Fragment fragment; fragments.next(fragment);) {
        if (is_found_by_prefix(kind_of(fragment.list))) {
            in_order_.push_back(start);
        } else {
            links_.push_back({start, hash_of(fragment.list), 0});
        }
        start = blocks_.size() + (fragment.encoded.end() - block.begin());
        kinds_ |= bit_for(kind_of(fragment.list));
        if (kind_of(fragment.list) == ListKind::All) {
            decode(fragment, items);
        }
    }
    blocks_.append(block);
    const bool grows = links_.size() > heads_.size();
    if (grows) {
        heads_.assign(std::bit_ceil(2 * links_.size()), 0);
    }
    for (size_t link = grows ? 0 : first_new; link < links_.size(); ++link) {
        chain(link);
    }
    return items.empty() ? 0 : std::ranges::max(items);
}

std::vector<Entry> RecentChanges::changes_to(std::string_view list) const {
    constexpr size_t kFewestWorthKeeping = 32;
    std::vector<Entry> changes;
    const auto add = [&](const Fragment& fragment) { decode(fragment, changes); };
    auto known = settled_.find(list);
    known != settled_.end() ? for_each_linked(list, known->second.links, add) : for_each_fragment(list, add);
    settle(shape_of(list), changes);
    if (known == settled_.end()) {
        if (changes.size() < kFewestWorthKeeping || is_found_by_prefix(kind_of(list))) {
            return changes;
        }
        known = settled_.emplace(list, Settled()).first;
    }
    Settled& kept = known->second;
    settled_bytes_ -= kept.changes.capacity() * sizeof(Entry);
    apply_changes(shape_of(list), kept.changes, changes);
    settled_bytes_ += kept.changes.capacity() * sizeof(Entry);
    kept.links = links_.size();
    return kept.changes;
}

std::vector<std::string_view> RecentChanges::lists_starting(std::string_view prefix) const {
    std::vector<std::string_view> lists;
    for (const size_t start : starting_with(prefix)) {
        lists.push_back(fragment_at(start).list);
    }
    lists.erase(std::unique(lists.begin(), lists.end()), lists.end());
    return lists;
}

}  // namespace tagging
