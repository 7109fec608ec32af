// Datums to C++ values and back. Views point into server memory that lives until the call ends.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pg/bridge.h"

namespace tagging::pg {

// The content of any varlena, detoasted if need be.
inline std::string_view bytes_of(Datum datum) {
    auto* value = reinterpret_cast<varlena*>(DatumGetPointer(datum));
    if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) {
        value = call([&] { return pg_detoast_datum_packed(value); });
    }
    return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// The same as a string, leaving no detoasted copy behind.
std::string copy_of(Datum datum);

// A text, bytea or other varlena with this content, in the current memory context.
Datum varlena_datum(std::string_view bytes);

Datum cstring_datum(std::string_view text);

// The elements of an array of any type and any number of dimensions, in storage order.
std::vector<NullableDatum> elements_of(Datum array);

// The same for an array of text or another varlena type.
std::vector<std::optional<std::string_view>> texts_of(Datum array);

Datum array_datum(std::span<Datum> elements, Oid element_type);

}  // namespace tagging::pg
