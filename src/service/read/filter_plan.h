// From filters to the lists that hold their items, and to tests where no list does.
#pragma once

#include "service/access/reader.h"
#include "service/read/filter.h"

namespace tagging {

// The items in all of `required` and none of `excluded` that pass all `tests`. Nothing required means every
// item, which is left for the scopes to supply: so a NOT costs no pass over all items.
struct Conjunction {
    std::vector<ItemSet> required = {};
    std::vector<ItemSet> excluded = {};
    std::vector<ItemTest> tests = {};

    void add(const Conjunction& other);
    void add_negation_of(Conjunction other);
};

Conjunction plan_filter(Reader& reader, const Filter& filter);

// The same for the items on which a numeric field has a value.
Conjunction plan_equality(Reader& reader, FieldId field, int64_t value);

}  // namespace tagging
