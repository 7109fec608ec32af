#include "pg/datum.h"

extern "C" {
#include <catalog/pg_type_d.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
}

namespace tagging::pg {
namespace {

struct TypeLayout {
    int16 length;
    bool by_value;
    char alignment;
};

TypeLayout layout_of(Oid type) {
    if (type == TEXTOID) {
        return {-1, false, TYPALIGN_INT};
    }
    TypeLayout layout{};
    call([&] { get_typlenbyvalalign(type, &layout.length, &layout.by_value, &layout.alignment); });
    return layout;
}

}  // namespace

Datum detoasted_copy(Datum datum) {
    return call([&] { return PointerGetDatum(PG_DETOAST_DATUM_PACKED(datum)); });
}

std::string copy_of(Datum datum) {
    if (!needs_detoasting(datum)) {
        return std::string(content_of(datum));
    }
    const Datum whole = detoasted_copy(datum);
    std::string copy(content_of(whole));
    pfree(DatumGetPointer(whole));
    return copy;
}

Datum varlena_datum(std::string_view bytes) {
    // Asked this way the server raises no error, which spares a guard for each value of each row.
    const size_t size = VARHDRSZ + bytes.size();
    auto* value =
        static_cast<varlena*>(AllocSizeIsValid(size) ? palloc_extended(size, MCXT_ALLOC_NO_OOM) : nullptr);
    if (value == nullptr) {
        throw std::bad_alloc();
    }
    SET_VARSIZE(value, size);
    bytes.copy(VARDATA(value), bytes.size());
    return PointerGetDatum(value);
}

Datum cstring_datum(std::string_view text) {
    auto* copy = static_cast<char*>(call([&] { return palloc(text.size() + 1); }));
    copy[text.copy(copy, text.size())] = '\0';
    return CStringGetDatum(copy);
}

std::vector<NullableDatum> elements_of(Datum array) {
    ArrayType* flat = call([&] { return DatumGetArrayTypeP(array); });
    // A null takes one bit in an array, and some fifty bytes by the time that a caller counts it.
    constexpr int kMaxElements = 1'000'000;
    if (const int size = call([&] { return ArrayGetNItems(ARR_NDIM(flat), ARR_DIMS(flat)); });
        size > kMaxElements) {
        throw Error(sqlstate::kPastLimit, "array has too many elements",
                    concat("There are ", size, ", and no array may have more than ", kMaxElements, "."));
    }
    const TypeLayout layout = layout_of(ARR_ELEMTYPE(flat));
    Datum* values = nullptr;
    bool* nulls = nullptr;
    int count = 0;
    call([&] {
        deconstruct_array(flat, ARR_ELEMTYPE(flat), layout.length, layout.by_value, layout.alignment, &values,
                          &nulls, &count);
    });
    std::vector<NullableDatum> elements(count);
    for (int i = 0; i < count; ++i) {
        elements[i] = {values[i], nulls[i]};
    }
    return elements;
}

Datum array_datum(std::span<Datum> elements, Oid element_type) {
    const TypeLayout layout = layout_of(element_type);
    return PointerGetDatum(call([&] {
        return construct_array(elements.data(), static_cast<int>(elements.size()), element_type,
                               layout.length, layout.by_value, layout.alignment);
    }));
}

}  // namespace tagging::pg
