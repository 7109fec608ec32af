#include "types/io.h"

extern "C" {
#include <common/hashfn.h>
#include <libpq/pqformat.h>
#include <utils/datum.h>
}

namespace tagging::types {
namespace {

constexpr int kBinaryVersion = 1;

struct LastCast {
    Datum text;
    Datum result;
};

void remember(FmgrInfo* function, std::string_view text, Datum result) {
    const Datum text_copy = pg::varlena_datum(text);
    pg::call([&] {
        MemoryContext caller = MemoryContextSwitchTo(function->fn_mcxt);
        const LastCast cast{datumCopy(text_copy, false, -1), datumCopy(result, false, -1)};
        if (const auto* last = static_cast<LastCast*>(function->fn_extra)) {
            pfree(DatumGetPointer(last->text));
            pfree(DatumGetPointer(last->result));
        } else {
            function->fn_extra = palloc(sizeof(LastCast));
        }
        *static_cast<LastCast*>(function->fn_extra) = cast;
        MemoryContextSwitchTo(caller);
    });
}

}  // namespace

Datum read_input(FunctionCallInfo fcinfo, FromText from_text) {
    try {
        return from_text(PG_GETARG_CSTRING(0));
    } catch (const Error& error) {
        if (!is_fault_of_input(error) || !pg::call([&] {
                return pg::save_soft_error(fcinfo->context, pg::errcode_of(error.state),
                                           error.message.c_str(), error.detail.c_str(), error.hint.c_str());
            })) {
            throw;
        }
        return 0;
    }
}

Datum cast_from_text(FunctionCallInfo fcinfo, FromText from_text) {
    const std::string_view text = pg::bytes_of(PG_GETARG_DATUM(0));
    if (!get_fn_expr_arg_stable(fcinfo->flinfo, 0)) {
        return from_text(text);
    }
    if (const auto* last = static_cast<LastCast*>(fcinfo->flinfo->fn_extra);
        last != nullptr && pg::bytes_of(last->text) == text) {
        return pg::varlena_datum(pg::bytes_of(last->result));
    }
    const Datum result = from_text(text);
    remember(fcinfo->flinfo, text, result);
    return result;
}

Datum receive(FunctionCallInfo fcinfo, Versioned versioned, FromText from_text) {
    auto* message = reinterpret_cast<StringInfo>(PG_GETARG_POINTER(0));
    if (versioned == Versioned::Yes) {
        if (const int version = pg::call([&] { return pq_getmsgbyte(message); }); version != kBinaryVersion) {
            throw Error(sqlstate::kBadBinary, concat("unsupported binary format version ", version),
                        concat("The value must be a byte of ", kBinaryVersion, " followed by its text."));
        }
    }
    int length = 0;
    const char* text =
        pg::call([&] { return pq_getmsgtext(message, message->len - message->cursor, &length); });
    return from_text({text, static_cast<size_t>(length)});
}

Datum send(std::string_view text, Versioned versioned) {
    const char* terminated = DatumGetCString(pg::cstring_datum(text));
    return pg::call([&] {
        StringInfoData message;
        pq_begintypsend(&message);
        if (versioned == Versioned::Yes) {
            pq_sendbyte(&message, kBinaryVersion);
        }
        pq_sendtext(&message, terminated, static_cast<int>(text.size()));
        return PointerGetDatum(pq_endtypsend(&message));
    });
}

Detoasted::Detoasted(Datum datum) : value_(datum), is_copy_(pg::needs_detoasting(datum)) {
    if (is_copy_) {
        value_ = pg::detoasted_copy(datum);
    }
}

void Detoasted::release() const {
    if (is_copy_) {
        pg::call([this] { pfree(DatumGetPointer(value_)); });
    }
}

uint64 hash_of(std::string_view bytes, uint64 seed) {
    return hash_bytes_extended(reinterpret_cast<const unsigned char*>(bytes.data()),
                               static_cast<int>(bytes.size()), seed);
}

}  // namespace tagging::types
