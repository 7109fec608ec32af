#include "types/tagset.h"

#include "core/tagset/tag_list.h"

extern "C" {
#include <utils/array.h>
#include <utils/fmgrprotos.h>
#include <utils/jsonb.h>
#include <utils/numeric.h>
}

namespace tagging::types {
namespace {

// A year or a version is a fair name, even where JSON has it as a number.
std::string_view name_in(const JsonbValue& element) {
    switch (element.type) {
        case jbvString:
            return {element.val.string.val, static_cast<size_t>(element.val.string.len)};
        case jbvNumeric:
            return pg::call([&] {
                return DatumGetCString(
                    DirectFunctionCall1(numeric_out, NumericGetDatum(element.val.numeric)));
            });
        case jbvNull:
            return {};
        default:
            throw Error(sqlstate::kBadArgument, "cannot cast this JSON array to tagset",
                        "Its elements must be strings, numbers or nulls.");
    }
}

}  // namespace

std::vector<std::string> slugs_of(Datum tagset) {
    std::vector<std::string> slugs;
    for (const packed::Tag& tag : tagset_of(tagset)) {
        slugs.push_back(tag.slug());
    }
    return slugs;
}

Datum tagset_datum(std::span<const std::string> slugs) {
    TagSetBuilder builder;
    for (const std::string& slug : slugs) {
        builder.add_slug(slug);
    }
    return pg::varlena_datum(builder.finish());
}

Datum tagquery_datum(const Query& query) {
    return pg::varlena_datum(pack_query(query));
}

Datum tagset_from_text(std::string_view text) {
    TagSetBuilder builder;
    read_tag_list(text, [&builder](std::string_view name) {
        pg::check_for_interrupts();
        builder.add_name(name);
    });
    return pg::varlena_datum(builder.finish());
}

Datum tagset_from_array(Datum array) {
    // An iterator, so that an array far past the limit is refused before it is taken apart.
    ArrayIterator elements =
        pg::call([&] { return array_create_iterator(DatumGetArrayTypeP(array), 0, nullptr); });
    TagSetBuilder builder;
    for (NullableDatum element{}; array_iterate(elements, &element.value, &element.isnull);) {
        pg::check_for_interrupts();
        if (!element.isnull) {
            builder.add_name(pg::bytes_of(element.value));
        }
    }
    return pg::varlena_datum(builder.finish());
}

Datum tagset_from_jsonb(Datum jsonb) {
    Jsonb* array = pg::call([&] { return DatumGetJsonbP(jsonb); });
    if (!JB_ROOT_IS_ARRAY(array) || JB_ROOT_IS_SCALAR(array)) {
        throw Error(sqlstate::kBadArgument, "cannot cast this JSON value to tagset", "It must be an array.");
    }
    JsonbIterator* elements = pg::call([&] { return JsonbIteratorInit(&array->root); });
    TagSetBuilder builder;
    while (elements != nullptr) {
        pg::check_for_interrupts();
        JsonbValue element;
        if (pg::call([&] { return JsonbIteratorNext(&elements, &element, true); }) == WJB_ELEM) {
            builder.add_name(name_in(element));
        }
    }
    return pg::varlena_datum(builder.finish());
}

Datum tagquery_from_text(std::string_view text) {
    return tagquery_datum(parse_query(text));
}

}  // namespace tagging::types
