// Sorts millions of texts, eight bytes at a time, so that comparisons need not visit them.
#pragma once

#include <algorithm>
#include <vector>

#include "core/base/bytes.h"
#include "core/base/interner.h"

namespace tagging {

// The numbers of texts that have no NUL, in byte order. `pause` is called often, and may throw.
template <typename Pause>
std::vector<uint32_t> in_byte_order(const Interner& texts, Pause pause) {
    struct Sortable {
        uint64_t word;
        uint32_t number;
    };
    struct Tie {
        std::span<Sortable> texts;
        size_t equal_bytes;
    };
    std::vector<Sortable> all(texts.size());
    for (uint32_t number = 0; number < all.size(); ++number) {
        all[number].number = number;
    }
    for (std::vector<Tie> ties = {{all, 0}}; !ties.empty();) {
        const auto [tied, equal_bytes] = ties.back();
        ties.pop_back();
        for (Sortable& one : tied) {
            const std::string_view text = texts[one.number];
            one.word = sortable_start_of(text.substr(std::min(equal_bytes, text.size())));
        }
        std::ranges::sort(tied, [&](const Sortable& left, const Sortable& right) {
            pause();
            return left.word < right.word;
        });
        for (auto first = tied.begin(), end = first; first != tied.end(); first = end) {
            end =
                std::find_if(first, tied.end(), [&](const Sortable& one) { return one.word != first->word; });
            if (end - first > 1 && first->word != 0) {
                ties.push_back({{first, end}, equal_bytes + sizeof first->word});
            }
        }
    }
    std::vector<uint32_t> numbers(all.size());
    std::ranges::transform(all, numbers.begin(), &Sortable::number);
    return numbers;
}

}  // namespace tagging
