// Filters: conditions on the fields of items, as callers write them in JSON.
#pragma once

#include "pg/json.h"
#include "storage/reader/field_reader.h"

namespace tagging {

struct Filter {
    enum class Kind : uint8_t {
        All,  // of the parts
        Any,  // of the parts
        Not,  // the one part
        IsSet,
        Numbers,  // the value is in one of `numbers`
        Texts,    // it is one of `texts`, or has one of them as a word
        Between,  // it is in `between`, or has a word that is
        Phrase,   // it matches `tsquery`, which only the item's row can tell
    };

    Kind kind = Kind::All;
    FieldId field = 0;  // the only one that the filter is about, if there is one
    std::vector<Filter> parts = {};
    std::vector<ValueRange> numbers = {};  // sorted, and apart
    std::vector<std::string> texts = {};
    TextRange between = {};
    Datum tsquery = 0;
};

// It must throw for a name that is not a field's.
using FindField = std::function<Field(std::string_view name)>;

// The conditions at the top level, all of which must hold. Throws 22023 for a bad one, and 54000 past a
// limit.
std::vector<Filter> parse_filter(const pg::Json& json, const FindField& find_field);

}  // namespace tagging
