#include "core/index/facet_counter.h"

#include <algorithm>

namespace tagging {

FacetCounter::FacetCounter()
    : gathered_(std::make_unique_for_overwrite<TagId[]>(kTagsPerBatch + ForwardFragment::kMaxTags)),
      gathered_end_(gathered_.get()) {}

void FacetCounter::make_room_for(std::span<const TagId> tags) {
    uint32_t highest = 0;
    for (const TagId tag : tags) {
        highest = std::max(highest, static_cast<uint32_t>(tag));
    }
    if (highest > std::numeric_limits<TagId>::max()) {
        fail_on_corrupt_index();
    }
    counts_.resize(std::max<size_t>(counts_.size(), highest + 1));
}

// A change adds its tag, unless a fragment turns out to have that already.
void FacetCounter::start_chunk(std::span<const ItemNumber> items, std::span<const Entry> changes) {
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

void FacetCounter::settle_changes(const ForwardFragment& fragment) {
    while (!changes_.empty() && changes_.back().major < fragment.first_item()) {
        changes_.pop_back();
    }
    for (auto change = changes_.rbegin(); change != changes_.rend() && change->major <= fragment.last_item();
         ++change) {
        if (fragment.has(*change)) {
            taken_off_.push_back(static_cast<TagId>(change->minor));
        }
    }
}

void FacetCounter::add(const ForwardFragment& fragment) {
    auto item = std::ranges::find_if(items_, [&](ItemNumber one) { return one >= fragment.first_item(); });
    TagId* end = gathered_end_;
    for (; item != items_.end() && *item < fragment.last_item(); ++item) {
        end = with_room(fragment.gather(*item, end));
    }
    // This one stays, since the next fragment may have more of its tags.
    if (item != items_.end() && *item == fragment.last_item()) {
        end = with_room(fragment.gather(*item, end));
    }
    gathered_end_ = end;
    items_ = {item, items_.end()};
    settle_changes(fragment);
}

// Each item's tags are asked for well before they are read.
[[gnu::flatten]] void FacetCounter::add_chunk(std::span<const ItemNumber> items, const ForwardChunk& copy) {
    constexpr size_t kAhead = 32;
    start_chunk(items, copy.changes());
    const std::span<const ForwardFragment> fragments = copy.fragments();
    if (fragments.empty()) {
        return;
    }
    for (auto fragment = fragments.begin(); fragment != fragments.end() && !changes_.empty(); ++fragment) {
        settle_changes(*fragment);
    }
    std::array<const ForwardFragment*, kAhead> near;
    const auto ask_for = [&](size_t index) {
        near[index % kAhead] = copy.fragment_near(items[index]);
        near[index % kAhead]->prefetch(items[index]);
    };
    for (size_t index = 0; index < std::min(kAhead, items.size()); ++index) {
        ask_for(index);
    }
    TagId* end = gathered_end_;
    for (size_t index = 0; index < items.size(); ++index) {
        const ItemNumber item = items[index];
        const ForwardFragment* fragment = near[index % kAhead];
        if (index + kAhead < items.size()) {
            ask_for(index + kAhead);
        }
        if (fragment->first_item() <= item && item < fragment->last_item()) [[likely]] {
            end = with_room(fragment->gather(item, end));
            continue;
        }
        for (; fragment <= &fragments.back() && fragment->first_item() <= item; ++fragment) {
            end = item <= fragment->last_item() ? with_room(fragment->gather(item, end)) : end;
        }
    }
    gathered_end_ = end;
}

[[gnu::noinline]] TagId* FacetCounter::count_batch(const TagId* end) {
    const std::span<const TagId> tags(gathered_.get(), end);
    std::span<int32_t> counts = counts_;
    for (const TagId tag : tags) {
        if (static_cast<uint32_t>(tag) >= counts.size()) [[unlikely]] {
            make_room_for(tags);
            counts = counts_;
        }
        ++counts[tag];
    }
    has_counted_ = true;
    return gathered_.get();
}

FacetCounts FacetCounter::finish() && {
    std::optional<std::vector<TagId>> few;
    if (has_counted_) {
        count_batch(gathered_end_);
    } else {
        few.emplace();
        make_room_for({gathered_.get(), gathered_end_});
        for (const TagId tag : std::span(gathered_.get(), gathered_end_)) {
            if (counts_[tag]++ == 0) {
                few->push_back(tag);
            }
        }
    }
    // Each was counted once in its fragment and once as a change.
    for (const TagId tag : taken_off_) {
        counts_[tag] -= 2;
    }
    return {std::move(counts_), std::move(few)};
}

}  // namespace tagging
