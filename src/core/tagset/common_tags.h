// Finds the most common tags in a stream of sets, in bounded memory (Misra and Gries).
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/tagset/tagset.h"

namespace tagging {

class CommonTags {
  public:
    struct Count {
        std::string slug;
        size_t sets;
    };

    explicit CommonTags(size_t wanted) : wanted_(wanted) {}

    void add(TagSet set);

    // At most as many as wanted, in identity order. Counts are exact while there are fewer than a hundred
    // distinct tags for each one wanted. Past that, a tag loses what it had whenever it is forgotten.
    [[nodiscard]] std::vector<Count> most_common() const;

  private:
    struct Entry {
        Count count;
        size_t credit;  // the count, less what each pruning took from everyone
    };

    void forget_rarer_half();

    size_t wanted_;
    std::unordered_map<std::string, Entry> entries_;
};

}  // namespace tagging
