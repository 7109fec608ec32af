// The completions of autocomplete, decoded.
#pragma once

#include <string>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

struct Completion {
    std::string text;
    TagId tag = 0;
    int32_t names = 0;  // how many of the tag's names give this completion
    bool is_synonym = false;
};

// The completions of one kind that start with one byte, sorted. Its key is the first two bytes of theirs.
struct CompletionBucket {
    std::vector<Completion> completions;
    size_t text_bytes = 0;

    void add(std::string_view list, Entry change);
    [[nodiscard]] size_t bytes() const { return completions.capacity() * sizeof(Completion) + text_bytes; }
};

}  // namespace tagging
