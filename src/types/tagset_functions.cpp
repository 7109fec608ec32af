// The type tagset: input and output, casts and operators.
#include "types/tagset.h"

#include "core/tagset/tag_list.h"
#include "types/io.h"

extern "C" {
#include <funcapi.h>
#include <utils/lsyscache.h>
}

namespace tagging::types {

namespace {

int order_sets(FunctionCallInfo fcinfo) {
    return compare_arguments<TagSet>(fcinfo, [](TagSet set, TagSet other) { return compare(set, other); });
}

uint64 hash_set(std::string_view stored, uint64 seed) {
    std::string identities;
    for (const packed::Tag& tag : TagSet(stored)) {
        identities += tag.identity;
        identities += '\0';
    }
    return hash_of(identities, seed);
}

Datum combine(FunctionCallInfo fcinfo, std::string (*operation)(TagSet, TagSet)) {
    return pg::varlena_datum(operation(tagset_of(PG_GETARG_DATUM(0)), tagset_of(PG_GETARG_DATUM(1))));
}

}  // namespace

TAGGING_FUNCTION(tagset_in) {
    return read_input(fcinfo, tagset_from_text);
}

TAGGING_FUNCTION(tagset_out) {
    return pg::cstring_datum(format_tag_list(tagset_of(PG_GETARG_DATUM(0))));
}

TAGGING_FUNCTION(tagset_recv) {
    return receive(fcinfo, Versioned::Yes, tagset_from_text);
}

TAGGING_FUNCTION(tagset_send) {
    return send(format_tag_list(tagset_of(PG_GETARG_DATUM(0))), Versioned::Yes);
}

TAGGING_FUNCTION(tagset_from_text) {
    return cast_from_text(fcinfo, tagset_from_text);
}

TAGGING_FUNCTION(tagset_from_tag) {
    const std::string slug(pg::bytes_of(PG_GETARG_DATUM(0)));
    return tagset_datum({&slug, 1});
}

TAGGING_FUNCTION(tagset_from_array) {
    return tagset_from_array(PG_GETARG_DATUM(0));
}

TAGGING_FUNCTION(tagset_from_jsonb) {
    return tagset_from_jsonb(PG_GETARG_DATUM(0));
}

// Serves text[], varchar[] and tag[], whose elements are stored alike.
TAGGING_FUNCTION(tagset_to_array) {
    std::vector<Datum> slugs;
    for (const packed::Tag& tag : tagset_of(PG_GETARG_DATUM(0))) {
        slugs.push_back(pg::varlena_datum(tag.slug()));
    }
    return pg::array_datum(
        slugs, pg::call([&] { return get_element_type(get_func_rettype(fcinfo->flinfo->fn_oid)); }));
}

TAGGING_FUNCTION(tagset_cardinality) {
    PG_RETURN_INT32(static_cast<int32>(tagset_of(PG_GETARG_DATUM(0)).size()));
}

TAGGING_FUNCTION(tagset_unnest) {
    if (SRF_IS_FIRSTCALL()) {
        const std::string_view stored = pg::bytes_of(PG_GETARG_DATUM(0));
        FuncCallContext* first = pg::call([&] { return SRF_FIRSTCALL_INIT(); });
        // A cursor, and after it the copy of the set that it reads.
        auto* memory = static_cast<char*>(pg::call([&] {
            return MemoryContextAlloc(first->multi_call_memory_ctx, sizeof(TagSet::Cursor) + stored.size());
        }));
        char* copy = memory + sizeof(TagSet::Cursor);
        first->user_fctx =
            new (memory) TagSet::Cursor(TagSet({copy, stored.copy(copy, stored.size())}).begin());
    }
    FuncCallContext* calls = SRF_PERCALL_SETUP();
    auto& cursor = *static_cast<TagSet::Cursor*>(calls->user_fctx);
    if (cursor.done()) {
        return pg::call([&]() -> Datum { SRF_RETURN_DONE(calls); });
    }
    const Datum slug = pg::varlena_datum(cursor->slug());
    ++cursor;
    SRF_RETURN_NEXT(calls, slug);
}

TAGGING_FUNCTION(tagset_contains) {
    PG_RETURN_BOOL(contains(tagset_of(PG_GETARG_DATUM(0)), tagset_of(PG_GETARG_DATUM(1))));
}

TAGGING_FUNCTION(tagset_contained_by) {
    PG_RETURN_BOOL(contains(tagset_of(PG_GETARG_DATUM(1)), tagset_of(PG_GETARG_DATUM(0))));
}

TAGGING_FUNCTION(tagset_overlaps) {
    PG_RETURN_BOOL(overlaps(tagset_of(PG_GETARG_DATUM(0)), tagset_of(PG_GETARG_DATUM(1))));
}

TAGGING_FUNCTION(tagset_union) {
    return combine(fcinfo, union_of);
}

TAGGING_FUNCTION(tagset_intersection) {
    return combine(fcinfo, intersection_of);
}

TAGGING_FUNCTION(tagset_difference) {
    return combine(fcinfo, difference_of);
}

TAGGING_ORDER_AND_HASH(tagset, order_sets, hash_set)

}  // namespace tagging::types
