// The type tagquery, and query(), which writes its text.
#include "pg/convert.h"
#include "types/io.h"
#include "types/tagset.h"

extern "C" {
#include <utils/array.h>
}

namespace tagging::types {

namespace {

std::string text_of(Datum tagquery) {
    return format_query(tagquery_of(tagquery).unpack());
}

// A NULL element is a blank name.
TypedNames typed_names(FunctionCallInfo fcinfo, int argument) {
    if (PG_ARGISNULL(argument)) {
        return std::nullopt;
    }
    ArrayType* array = pg::call([&] { return PG_GETARG_ARRAYTYPE_P(argument); });
    check_term_count(pg::call([&] { return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)); }));
    std::vector<std::string_view> names;
    for (const std::optional<std::string_view>& name :
         pg::from_datum<pg::Texts>({PointerGetDatum(array), false})) {
        names.push_back(name.value_or(""));
    }
    return names;
}

bool matches(Datum tagset, Datum tagquery) {
    return tagquery_of(tagquery).matches(tagset_of(tagset));
}

}  // namespace

TAGGING_FUNCTION(tagquery_in) {
    return read_input(fcinfo, tagquery_from_text);
}

TAGGING_FUNCTION(tagquery_out) {
    return pg::cstring_datum(text_of(PG_GETARG_DATUM(0)));
}

TAGGING_FUNCTION(tagquery_recv) {
    return receive(fcinfo, Versioned::Yes, tagquery_from_text);
}

TAGGING_FUNCTION(tagquery_send) {
    return send(text_of(PG_GETARG_DATUM(0)), Versioned::Yes);
}

TAGGING_FUNCTION(tagquery_from_text) {
    return cast_from_text(fcinfo, tagquery_from_text);
}

TAGGING_FUNCTION(tagset_matches) {
    PG_RETURN_BOOL(matches(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

TAGGING_FUNCTION(tagquery_matches) {
    PG_RETURN_BOOL(matches(PG_GETARG_DATUM(1), PG_GETARG_DATUM(0)));
}

TAGGING_FUNCTION(query) {
    return pg::varlena_datum(
        format_query(query_of_names(typed_names(fcinfo, 0), typed_names(fcinfo, 1), typed_names(fcinfo, 2))));
}

}  // namespace tagging::types
