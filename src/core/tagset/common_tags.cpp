#include "core/tagset/common_tags.h"

#include <algorithm>

#include "core/names/name.h"

namespace tagging {

void CommonTags::add(TagSet set) {
    constexpr size_t kTrackedPerWanted = 100;
    for (const packed::Tag& tag : set) {
        const auto [entry, is_new] = entries_.try_emplace(std::string(tag.identity));
        if (is_new) {
            entry->second.count.slug = tag.slug();
        }
        ++entry->second.count.sets;
        ++entry->second.credit;
        if (entries_.size() >= wanted_ * kTrackedPerWanted) {
            forget_rarer_half();
        }
    }
}

void CommonTags::forget_rarer_half() {
    std::vector<size_t> credits;
    credits.reserve(entries_.size());
    for (const auto& [identity, entry] : entries_) {
        credits.push_back(entry.credit);
    }
    const auto median = credits.begin() + std::ssize(credits) / 2;
    std::nth_element(credits.begin(), median, credits.end());
    std::erase_if(entries_, [median](const auto& entry) { return entry.second.credit <= *median; });
    for (auto& [identity, entry] : entries_) {
        entry.credit -= *median;
    }
}

std::vector<CommonTags::Count> CommonTags::most_common() const {
    std::vector<Count> counts;
    counts.reserve(entries_.size());
    for (const auto& [identity, entry] : entries_) {
        counts.push_back(entry.count);
    }
    if (counts.size() > wanted_) {
        std::nth_element(counts.begin(), counts.begin() + static_cast<ptrdiff_t>(wanted_), counts.end(),
                         [](const Count& left, const Count& right) { return left.sets > right.sets; });
        counts.resize(wanted_);
    }
    std::ranges::sort(counts, [](const Count& left, const Count& right) {
        return compare_identities(left.slug, right.slug) < 0;
    });
    return counts;
}

}  // namespace tagging
