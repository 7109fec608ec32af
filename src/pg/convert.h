// The C++ types that stand for SQL values, in arguments, results and table rows alike.
//
//   bool, int16_t, int32_t, int64_t, double   boolean, smallint, integer, bigint or timestamptz, float8
//   an enum                                   its underlying integer
//   std::string, std::string_view             text or bytea
//   std::vector<T>, std::optional<T>          an array; a value that may be NULL
#pragma once

#include <concepts>
#include <optional>

#include "pg/datum.h"

extern "C" {
#include <catalog/pg_type_d.h>
}

namespace tagging::pg {

// An array of text as users pass it.
using Texts = std::vector<std::optional<std::string_view>>;

// A value of any other type, left as it is.
struct Raw {
    Datum datum;
};

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;
template <typename T>
inline constexpr bool kIsVector = false;
template <typename T>
inline constexpr bool kIsVector<std::vector<T>> = true;
template <typename T>
inline constexpr bool kIsVarlena = kIsVector<T> || std::convertible_to<T, std::string_view>;
template <typename T>
inline constexpr bool kIsVarlena<std::optional<T>> = kIsVarlena<T>;

template <typename T>
T from_datum(NullableDatum datum) {
    if constexpr (kIsOptional<T>) {
        return datum.isnull ? T() : T(from_datum<typename T::value_type>(datum));
    } else if (datum.isnull) {
        throw Error(sqlstate::kNullArgument, "unexpected null value");
    } else if constexpr (std::same_as<T, Raw>) {
        return {datum.value};
    } else if constexpr (std::same_as<T, bool>) {
        return DatumGetBool(datum.value);
    } else if constexpr (std::same_as<T, double>) {
        return DatumGetFloat8(datum.value);
    } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
        return static_cast<T>(DatumGetInt64(datum.value));
    } else if constexpr (std::same_as<T, std::string_view>) {
        return bytes_of(datum.value);
    } else if constexpr (std::same_as<T, std::string>) {
        return copy_of(datum.value);
    } else {
        static_assert(kIsVector<T>);
        const std::vector<NullableDatum> elements = elements_of(datum.value);
        T values;
        values.reserve(elements.size());
        for (const NullableDatum element : elements) {
            values.push_back(from_datum<typename T::value_type>(element));
        }
        return values;
    }
}

// Of arrays, only those of text can be made.
template <typename T>
NullableDatum to_datum(const T& value) {
    if constexpr (std::same_as<T, std::nullopt_t>) {
        return {0, true};
    } else if constexpr (kIsOptional<T>) {
        return value ? to_datum(*value) : to_datum(std::nullopt);
    } else if constexpr (std::same_as<T, Raw>) {
        return {value.datum, false};
    } else if constexpr (std::same_as<T, double>) {
        return {Float8GetDatum(value), false};
    } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
        return {Int64GetDatum(static_cast<int64_t>(value)), false};
    } else if constexpr (kIsVector<T>) {
        std::vector<Datum> elements;
        elements.reserve(value.size());
        for (const std::string_view text : value) {
            elements.push_back(varlena_datum(text));
        }
        return {array_datum(elements, TEXTOID), false};
    } else {
        return {varlena_datum(value), false};
    }
}

// Server memory for values that are needed only for a moment. After an error it goes with its parent.
class Scratch {
  public:
    explicit Scratch(MemoryContext parent = CurrentMemoryContext) : parent_(parent) {}

    template <typename Body>
    void run(Body body) {
        if (context_ == nullptr) {
            context_ = make_context();
        }
        MemoryContext outer = MemoryContextSwitchTo(context_);
        try {
            body();
        } catch (const Error&) {
            MemoryContextSwitchTo(outer);
            throw;
        }
        MemoryContextSwitchTo(outer);
        reset();
    }

    void close();

  private:
    MemoryContext make_context();
    void reset();

    MemoryContext parent_;
    MemoryContext context_ = nullptr;
};

}  // namespace tagging::pg
