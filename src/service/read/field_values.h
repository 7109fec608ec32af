// Going through the values that a field has on a set of items.
#pragma once

#include "service/access/reader.h"

namespace tagging {

// Visits in order the texts in a range that some of the items have, until `visit` returns false. The items
// with a text come as a span, or else as a set, which may be empty.
void walk_texts_of(Reader& reader, const ItemSet& items, FieldId field, TextRange range, bool backward,
                   const FieldReader::VisitText& visit);

struct CountedValue {
    FieldValue value;
    int64_t items;
};

// The most common first, and ties by value.
std::vector<CountedValue> top_values(Reader& reader, const ItemSet& items, const Field& field, size_t limit);

}  // namespace tagging
