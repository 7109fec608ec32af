#include "pg/parse.h"

extern "C" {
#include <utils/guc.h>
#include <utils/lsyscache.h>
}

namespace tagging::pg {
namespace {

// Null, with the error copied out, if the input function refused the text. That holds nothing that would
// need a rollback.
ErrorData* try_input(Oid type, char* text, Datum* value) {
    MemoryContext context = CurrentMemoryContext;
    ErrorData* volatile error = nullptr;
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &function, &parameter);
    PG_TRY();
    { *value = OidInputFunctionCall(function, text, parameter, -1); }
    PG_CATCH();
    {
        if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION &&
            geterrcode() != ERRCODE_SYNTAX_ERROR) {
            PG_RE_THROW();
        }
        MemoryContextSwitchTo(context);
        error = CopyErrorData();
        FlushErrorState();
    }
    PG_END_TRY();
    return error;
}

}  // namespace

Datum parse_value(Oid type, std::string_view text) {
    char* terminated = DatumGetCString(cstring_datum(text));
    Datum value = 0;
    if (const ErrorData* error = call([&] { return try_input(type, terminated, &value); })) {
        throw Error(sqlstate::kBadText, error->message);
    }
    return value;
}

std::optional<std::string_view> date_order_that_reads(std::string_view text) {
    for (const char* order : {"MDY", "DMY", "YMD"}) {
        char* terminated = DatumGetCString(cstring_datum(text));
        const bool reads = call([&] {
            const int settings = NewGUCNestLevel();
            set_config_option("datestyle", order, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                              false);
            Datum value = 0;
            const ErrorData* error = try_input(TIMESTAMPTZOID, terminated, &value);
            AtEOXact_GUC(true, settings);
            return error == nullptr;
        });
        if (reads) {
            return order;
        }
    }
    return std::nullopt;
}

}  // namespace tagging::pg
