// What differs between PostgreSQL 15 and 18. Only this and compat_executor.h test PG_VERSION_NUM.
#pragma once

extern "C" {
#include <postgres.h>

#if PG_VERSION_NUM >= 160000
#include <nodes/miscnodes.h>
#include <varatt.h>
#endif
}

// Before 16 the server leaves this empty, and hidden visibility would then export nothing.
#if PG_VERSION_NUM < 160000
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#endif

namespace tagging::pg {

// Hands an input function's error to a caller that asked for soft errors. False if it must be raised.
inline bool save_soft_error([[maybe_unused]] struct Node* context, [[maybe_unused]] int code,
                            [[maybe_unused]] const char* message, [[maybe_unused]] const char* detail,
                            [[maybe_unused]] const char* hint) {
#if PG_VERSION_NUM >= 160000
    if (context != nullptr && IsA(context, ErrorSaveContext)) {
        errsave(context, errcode(code), errmsg_internal("%s", message),
                *detail != '\0' ? errdetail_internal("%s", detail) : 0,
                *hint != '\0' ? errhint("%s", hint) : 0);
        return true;
    }
#endif
    return false;
}

// Of a VacAttrStats that std_typanalyze has seen.
template <typename Stats>
int statistics_target(const Stats& stats) {
#if PG_VERSION_NUM >= 170000
    return stats.attstattarget;
#else
    return stats.attr->attstattarget;
#endif
}

}  // namespace tagging::pg
