// Finding pairs of tags that may be one, without comparing all pairs. Both ways throw 54000 once
// there are too many pairs to hold.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

using TagPair = std::pair<TagId, TagId>;  // the lower id first

enum class Likeness : uint8_t { Spelling, Plural, Typo };
inline constexpr std::array<std::string_view, 3> kLikenessNames = {"spelling", "plural", "typo"};

struct AlikeNames {
    TagPair tags;
    Likeness likeness;

    auto operator<=>(const AlikeNames&) const = default;
};

// `texts` holds, by tag, the search text of its name, or nothing. Names with different
// numbers are never alike. Each pair comes once, in order. `pause` is called often.
std::vector<AlikeNames> find_alike_names(std::span<const std::string> texts,
                                         const std::function<void()>& pause);

// Finds, in one pass over the items, the pairs that share at least a given part of each tag's items. A pair
// is followed only while enough of both tags' items are yet to come for it to get there.
class OverlapCounter {
  public:
    // `sizes` holds the number of items by tag.
    OverlapCounter(std::span<const int32_t> sizes, double min_overlap, int32_t min_shared);

    // Takes an item's distinct tags, and reorders them.
    void add_item(std::span<TagId> tags);

    // With the number of items that each pair shares.
    [[nodiscard]] std::vector<std::pair<TagPair, int32_t>> pairs() const;

  private:
    std::span<const int32_t> sizes_;
    std::vector<int32_t> needed_;  // by tag: how many items a smaller tag must share with it
    std::vector<int32_t> to_come_;
    std::unordered_map<uint64_t, int32_t> shared_;
};

}  // namespace tagging
