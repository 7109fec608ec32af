// The tags of a page of consecutive items, which lets facets count without visiting the items' rows.
#pragma once

#include <algorithm>
#include <span>
#include <variant>
#include <vector>

#include "core/lists.h"

namespace tagging {

class ForwardPage {
  public:
    // From the sorted (item, tag) entries of one page.
    explicit ForwardPage(std::span<const Entry> entries) {
        constexpr int64_t kMaxNarrow = std::numeric_limits<uint16_t>::max();
        if (entries.size() + kOffsets <= kMaxNarrow &&
            std::ranges::all_of(entries, [](const Entry& entry) { return entry.minor <= kMaxNarrow; })) {
            words_ = lay_out<uint16_t>(entries);
        } else {
            words_ = lay_out<uint32_t>(entries);
        }
    }

    // Visits each tag of each of these items, which lie in this page.
    template <typename Visit>
    void for_each_tag(std::span<const ItemNumber> items, Visit visit) const {
        std::visit(
            [&](const auto& words) {
                for (const ItemNumber item : items) {
                    const size_t slot = item % kForwardPageItems;
                    for (size_t next = words[slot], end = words[slot + 1]; next < end; ++next) {
                        visit(static_cast<TagId>(words[next]));
                    }
                }
            },
            words_);
    }

    [[nodiscard]] size_t bytes() const {
        return std::visit([](const auto& words) { return words.capacity() * sizeof words[0]; }, words_);
    }

  private:
    static constexpr size_t kOffsets = kForwardPageItems + 1;

    // First where each item's tags start, then the tags.
    template <typename Word>
    static std::vector<Word> lay_out(std::span<const Entry> entries) {
        std::vector<Word> words(kOffsets + entries.size());
        size_t next = 0;
        for (size_t slot = 0; slot < kOffsets; ++slot) {
            words[slot] = static_cast<Word>(kOffsets + next);
            for (; next < entries.size() &&
                   static_cast<size_t>(entries[next].major) % kForwardPageItems == slot;
                 ++next) {
                words[kOffsets + next] = static_cast<Word>(entries[next].minor);
            }
        }
        return words;
    }

    std::variant<std::vector<uint16_t>, std::vector<uint32_t>> words_;
};

}  // namespace tagging
