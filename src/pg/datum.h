// Datums to C++ values and back. Views point into server memory that lives until the call ends.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pg/bridge.h"

namespace tagging::pg {

inline bool needs_detoasting(Datum datum) {
    return VARATT_IS_COMPRESSED(DatumGetPointer(datum)) || VARATT_IS_EXTERNAL(DatumGetPointer(datum));
}

// Of a varlena that needs no detoasting.
inline std::string_view content_of(Datum datum) {
    return {VARDATA_ANY(DatumGetPointer(datum)), VARSIZE_ANY_EXHDR(DatumGetPointer(datum))};
}

// Of one that does: a copy in the current memory context.
Datum detoasted_copy(Datum datum);

// The content of any varlena, detoasted if need be.
inline std::string_view bytes_of(Datum datum) {
    return content_of(needs_detoasting(datum) ? detoasted_copy(datum) : datum);
}

// The same as a string, leaving no detoasted copy behind.
std::string copy_of(Datum datum);

// A text, bytea or other varlena with this content, in the current memory context.
Datum varlena_datum(std::string_view bytes);

Datum cstring_datum(std::string_view text);

// The elements of an array of any type and any number of dimensions, in storage order.
std::vector<NullableDatum> elements_of(Datum array);

Datum array_datum(std::span<Datum> elements, Oid element_type);

}  // namespace tagging::pg
