// The type tag. A value is stored as its slug, and compared by its identity.
#include "core/names/name.h"
#include "types/io.h"

namespace tagging::types {

namespace {

Datum tag_from_text(std::string_view name) {
    return pg::varlena_datum(slug_of(name));
}

int order_tags(FunctionCallInfo fcinfo) {
    return compare_arguments<std::string_view>(fcinfo, compare_identities);
}

uint64 hash_tag(std::string_view slug, uint64 seed) {
    return hash_of(identity_of(slug), seed);
}

}  // namespace

TAGGING_FUNCTION(tag_in) {
    return read_input(fcinfo, tag_from_text);
}

TAGGING_FUNCTION(tag_out) {
    return pg::cstring_datum(pg::bytes_of(PG_GETARG_DATUM(0)));
}

TAGGING_FUNCTION(tag_recv) {
    return receive(fcinfo, Versioned::No, tag_from_text);
}

TAGGING_FUNCTION(tag_send) {
    return send(pg::bytes_of(PG_GETARG_DATUM(0)), Versioned::No);
}

TAGGING_FUNCTION(normalize_tag) {
    return tag_from_text(pg::bytes_of(PG_GETARG_DATUM(0)));
}

TAGGING_FUNCTION(is_valid_tag) {
    PG_RETURN_BOOL(try_slug_of(pg::bytes_of(PG_GETARG_DATUM(0))).has_value());
}

// For a tag or a text on either side: a slug is its own slug.
TAGGING_FUNCTION(name_cmp) {
    PG_RETURN_INT32(compare_arguments<std::string_view>(
        fcinfo, [](auto name, auto other) { return compare_identities(slug_of(name), slug_of(other)); }));
}

TAGGING_ORDER_AND_HASH(tag, order_tags, hash_tag)

}  // namespace tagging::types
