#include "core/index/facet_counter.h"

#include <algorithm>

namespace tagging {

namespace {

void check(TagId tag, std::span<const int32_t> counts) {
    if (static_cast<uint32_t>(tag) >= counts.size()) [[unlikely]] {
        fail_on_corrupt_index();
    }
}

}  // namespace

TagTally::TagTally(TagId highest)
    : gathered_(std::make_unique_for_overwrite<TagId[]>(kTagsPerBatch + ForwardGroup::kMaxTags)),
      gathered_end_(gathered_.get()),
      counts_(highest + 1) {}

// A change adds its tag, unless a group turns out to have that already.
void TagTally::start_chunk(std::span<const ItemNumber> items, std::span<const Entry> changes) {
    items_ = items;
    changes_.clear();
    auto item = items.begin();
    for (auto change = changes.begin(); change != changes.end();) {
        item = std::lower_bound(item, items.end(), change->major);
        if (item == items.end()) {
            break;
        }
        if (*item == change->major) {
            *gathered_end_ = static_cast<TagId>(change->minor);
            gathered_end_ = with_room(gathered_end_ + 1);
            changes_.push_back(*change++);
        } else {
            change = std::ranges::lower_bound(change, changes.end(), *item, {}, &Entry::major);
        }
    }
    std::ranges::reverse(changes_);
}

void TagTally::settle_changes(const ForwardGroup& group) {
    while (!changes_.empty() && changes_.back().major < group.first_item()) {
        changes_.pop_back();
    }
    for (auto change = changes_.rbegin(); change != changes_.rend() && change->major <= group.last_item();
         ++change) {
        if (group.has(*change)) {
            taken_off_.push_back(static_cast<TagId>(change->minor));
        }
    }
}

void TagTally::add(const ForwardGroup& group) {
    auto item = std::ranges::find_if(items_, [&](ItemNumber one) { return one >= group.first_item(); });
    TagId* end = gathered_end_;
    for (; item != items_.end() && *item < group.last_item(); ++item) {
        end = with_room(group.gather(*item, end));
    }
    // This one stays, since the next group may have more of its tags.
    if (item != items_.end() && *item == group.last_item()) {
        end = with_room(group.gather(*item, end));
    }
    gathered_end_ = end;
    items_ = {item, items_.end()};
    settle_changes(group);
}

// Each item's tags are asked for well before they are read.
[[gnu::flatten]] void TagTally::add_chunk(std::span<const ItemNumber> items, const ForwardChunk& copy) {
    constexpr size_t kAhead = 32;
    start_chunk(items, copy.changes());
    const std::span<const ForwardGroup> groups = copy.groups();
    if (groups.empty()) {
        return;
    }
    for (auto group = groups.begin(); group != groups.end() && !changes_.empty(); ++group) {
        settle_changes(*group);
    }
    std::array<const ForwardGroup*, kAhead> near;
    const auto ask_for = [&](size_t index) {
        near[index % kAhead] = copy.group_near(items[index]);
        near[index % kAhead]->prefetch(items[index]);
    };
    for (size_t index = 0; index < std::min(kAhead, items.size()); ++index) {
        ask_for(index);
    }
    TagId* end = gathered_end_;
    for (size_t index = 0; index < items.size(); ++index) {
        const ItemNumber item = items[index];
        const ForwardGroup* group = near[index % kAhead];
        if (index + kAhead < items.size()) {
            ask_for(index + kAhead);
        }
        if (group->first_item() <= item && item < group->last_item()) [[likely]] {
            end = with_room(group->gather(item, end));
            continue;
        }
        for (; group <= &groups.back() && group->first_item() <= item; ++group) {
            end = item <= group->last_item() ? with_room(group->gather(item, end)) : end;
        }
    }
    gathered_end_ = end;
}

[[gnu::noinline]] TagId* TagTally::count_batch(const TagId* end) {
    const std::span<int32_t> counts = counts_;
    for (const TagId tag : std::span<const TagId>(gathered_.get(), end)) {
        check(tag, counts);
        ++counts[tag];
    }
    has_counted_ = true;
    return gathered_.get();
}

TagCounts TagTally::finish() && {
    std::optional<std::vector<TagId>> few;
    if (has_counted_) {
        count_batch(gathered_end_);
    } else {
        few.emplace();
        for (const TagId tag : std::span(gathered_.get(), gathered_end_)) {
            check(tag, counts_);
            if (counts_[tag]++ == 0) {
                few->push_back(tag);
            }
        }
    }
    // Each was counted once in its group and once as a change.
    for (const TagId tag : taken_off_) {
        counts_[tag] -= 2;
    }
    return {std::move(counts_), std::move(few)};
}

}  // namespace tagging
