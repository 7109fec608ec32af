#include "core/index/facet_counter.h"

#include <algorithm>

#include "core/index/block.h"

namespace tagging {

FacetCounter::FacetCounter(Expand expand)
    : expand_(std::move(expand)),
      marks_per_item_(expand_ ? 1 : 0),
      gathered_(std::make_unique_for_overwrite<TagId[]>(kTagsPerBatch + 1 + ForwardFragment::kMaxTags)),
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

void FacetCounter::start_chunk(std::span<const ItemNumber> items, std::span<const Entry> changes) {
    items_ = items;
    first_unsettled_ = changes_.size();
    auto item = items.begin();
    for (auto change = changes.begin(); change != changes.end();) {
        item = std::lower_bound(item, items.end(), change->major);
        if (item == items.end()) {
            break;
        }
        if (*item == change->major) {
            changes_.push_back(*change++);
        } else {
            change = std::ranges::lower_bound(change, changes.end(), *item, {}, &Entry::major);
        }
    }
}

void FacetCounter::settle_changes(const ForwardFragment& fragment) {
    while (first_unsettled_ < changes_.size() && changes_[first_unsettled_].major < fragment.first_item()) {
        ++first_unsettled_;
    }
    for (size_t i = first_unsettled_; i < changes_.size() && changes_[i].major <= fragment.last_item(); ++i) {
        if (i == first_unsettled_ || changes_[i].major != changes_[i - 1].major) {
            fragment.decode(static_cast<ItemNumber>(changes_[i].major), stored_before_changes_);
        }
    }
}

void FacetCounter::add(const ForwardFragment& fragment) {
    auto item = std::ranges::find_if(items_, [&](ItemNumber one) { return one >= fragment.first_item(); });
    TagId* end = gathered_end_;
    const auto gather = [&](ItemNumber one) {
        end = start_item(end, std::exchange(last_started_, one) != one ? marks_per_item_ : 0);
        end = with_room(fragment.gather(one, end));
    };
    for (; item != items_.end() && *item < fragment.last_item(); ++item) {
        gather(*item);
    }
    // This one stays, since the next fragment may have more of its tags.
    if (item != items_.end() && *item == fragment.last_item()) {
        gather(*item);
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
    for (auto fragment = fragments.begin(); fragment != fragments.end() && first_unsettled_ < changes_.size();
         ++fragment) {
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
    const size_t marks = marks_per_item_;
    for (size_t index = 0; index < items.size(); ++index) {
        const ItemNumber item = items[index];
        const ForwardFragment* fragment = near[index % kAhead];
        if (index + kAhead < items.size()) {
            ask_for(index + kAhead);
        }
        end = start_item(end, marks);
        if (fragment->first_item() <= item && item < fragment->last_item()) [[likely]] {
            end = with_room(fragment->gather(item, end));
            continue;
        }
        for (; fragment <= &fragments.back() && fragment->first_item() <= item; ++fragment) {
            end = item <= fragment->last_item() ? with_room(fragment->gather(item, end)) : end;
        }
        end = with_room(end);
    }
    gathered_end_ = end;
}

std::span<const TagId> FacetCounter::gathered(const TagId* end) const {
    const std::span<const TagId> tags(gathered_.get(), end);
    return expand_ ? expand_(tags) : tags;
}

void FacetCounter::gather_entries(std::span<const Entry> entries) {
    for (size_t i = 0; i < entries.size(); ++i) {
        const bool is_first = i == 0 || entries[i].major != entries[i - 1].major;
        gathered_end_ = start_item(gathered_end_, is_first ? marks_per_item_ : 0);
        *gathered_end_ = static_cast<TagId>(entries[i].minor);
        gathered_end_ = with_room(gathered_end_ + 1);
    }
}

[[gnu::noinline]] TagId* FacetCounter::count_batch(const TagId* end) {
    const std::span<const TagId> tags = gathered(end);
    std::span<int32_t> counts = counts_;
    const int32_t step = step_;
    for (const TagId tag : tags) {
        if (static_cast<uint32_t>(tag) >= counts.size()) [[unlikely]] {
            make_room_for(tags);
            counts = counts_;
        }
        counts[tag] += step;
    }
    has_counted_ = true;
    return gathered_.get();
}

FacetCounts FacetCounter::finish() && {
    std::vector<Entry> changed = stored_before_changes_;
    apply_changes(Shape::Carried, changed, changes_);
    gather_entries(changed);
    std::optional<std::vector<TagId>> few;
    if (has_counted_) {
        count_batch(gathered_end_);
    } else {
        few.emplace();
        const std::span<const TagId> tags = gathered(gathered_end_);
        make_room_for(tags);
        for (const TagId tag : tags) {
            if (counts_[tag]++ == 0) {
                few->push_back(tag);
            }
        }
    }
    step_ = -1;
    gathered_end_ = gathered_.get();
    gather_entries(stored_before_changes_);
    count_batch(gathered_end_);
    return {std::move(counts_), std::move(few)};
}

}  // namespace tagging
