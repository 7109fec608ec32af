// What the input, output and support functions of the three types have in common.
#pragma once

#include <string_view>

#include "pg/datum.h"

namespace tagging::types {

using FromText = Datum (*)(std::string_view text);

// An input function. Where the caller asks for it, bad input is a soft error.
Datum read_input(FunctionCallInfo fcinfo, FromText from_text);

// A cast from text. The server runs the cast of a parameter for every row, so the last result is kept.
Datum cast_from_text(FunctionCallInfo fcinfo, FromText from_text);

// The binary form of a value is its text, so both are checked by one parser. As with jsonb, a version
// byte can come first.
enum class Versioned : bool { No, Yes };
Datum receive(FunctionCallInfo fcinfo, Versioned versioned, FromText from_text);
Datum send(std::string_view text, Versioned versioned);

// With a seed of zero, the low half is the plain hash, as hash classes require.
uint64 hash_of(std::string_view bytes, uint64 seed);

// A varlena's content, for functions that index builds and sorts call many times in one memory context.
// They release what had to be detoasted; after an error the context does.
class Detoasted {
  public:
    explicit Detoasted(Datum datum);

    [[nodiscard]] std::string_view bytes() const { return pg::content_of(value_); }
    void release() const;

  private:
    Datum value_;
    bool is_copy_;
};

template <typename View, typename Function>
[[gnu::cold, gnu::noinline]] int compare_detoasted(Datum left_datum, Datum right_datum, Function compare) {
    const Detoasted left(left_datum);
    const Detoasted right(right_datum);
    const int order = compare(View(left.bytes()), View(right.bytes()));
    left.release();
    right.release();
    return order;
}

// Compares the content of the first two arguments, each read as a View.
template <typename View, typename Function>
int compare_arguments(FunctionCallInfo fcinfo, Function compare) {
    const Datum left = PG_GETARG_DATUM(0);
    const Datum right = PG_GETARG_DATUM(1);
    return pg::needs_detoasting(left) || pg::needs_detoasting(right)
               ? compare_detoasted<View>(left, right, compare)
               : compare(View(pg::content_of(left)), View(pg::content_of(right)));
}

}  // namespace tagging::types

// The functions of a type's btree and hash classes. `order` takes fcinfo; `hash` takes content and a seed.
#define TAGGING_ORDER_AND_HASH(type, order, hash)                                            \
    TAGGING_FUNCTION(type##_cmp) {                                                           \
        PG_RETURN_INT32(order(fcinfo));                                                      \
    }                                                                                        \
    TAGGING_FUNCTION(type##_eq) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) == 0);                                                  \
    }                                                                                        \
    TAGGING_FUNCTION(type##_ne) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) != 0);                                                  \
    }                                                                                        \
    TAGGING_FUNCTION(type##_lt) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) < 0);                                                   \
    }                                                                                        \
    TAGGING_FUNCTION(type##_le) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) <= 0);                                                  \
    }                                                                                        \
    TAGGING_FUNCTION(type##_gt) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) > 0);                                                   \
    }                                                                                        \
    TAGGING_FUNCTION(type##_ge) {                                                            \
        PG_RETURN_BOOL(order(fcinfo) >= 0);                                                  \
    }                                                                                        \
    TAGGING_FUNCTION(type##_hash) {                                                          \
        const tagging::types::Detoasted value(PG_GETARG_DATUM(0));                           \
        const bool is_extended = PG_NARGS() == 2;                                            \
        const uint64 code = hash(value.bytes(), is_extended ? PG_GETARG_INT64(1) : 0);       \
        value.release();                                                                     \
        return is_extended ? UInt64GetDatum(code) : Int32GetDatum(static_cast<int32>(code)); \
    }
