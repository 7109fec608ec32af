// The terms of autocomplete, decoded.
#pragma once

#include <string>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

struct Term {
    std::string text;
    TagId tag = 0;
    int32_t names = 0;  // how many of the tag's names give this term
    bool is_synonym = false;
};

// The terms of one kind that start with one byte, sorted. Its key is the first two bytes of theirs.
struct TermBucket {
    std::vector<Term> terms;
    size_t text_bytes = 0;

    void add(std::string_view list, Entry change);
    [[nodiscard]] size_t bytes() const { return terms.capacity() * sizeof(Term) + text_bytes; }
};

}  // namespace tagging
