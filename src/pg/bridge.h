// Errors across the language boundary.
//
// ereport jumps over destructors, and an exception that reaches C ends the cluster. So every server call
// that can fail goes through pg::call, every entry from the server goes through pg::enter, and no
// destructor calls the server.
#pragma once

#include <type_traits>

#include "core/base/error.h"
#include "pg/server.h"

namespace tagging::pg {

// A server error on its way to the entry point. The error itself waits on the server's error stack, so
// nothing but pg::enter may catch this, and it is no std::exception.
struct ServerError {};

namespace detail {
void call_guarded(void (*function)(void*), void* closure);

// An exception's content in server memory, which outlives the handler and needs no destructor.
struct Report {
    int code = 0;  // zero for a ServerError
    const char* message = nullptr;
    const char* detail = nullptr;
    const char* hint = nullptr;
    const char* constraint = nullptr;
};

// Returns a pointer so that entry points, which inline pg::enter, need no buffer on their stack.
const Report* report_current_exception() noexcept;
[[noreturn]] void raise(const Report* report);
}  // namespace detail

// Runs server calls, and throws ServerError if one fails. An exception from the body passes through. The
// body must not own anything with a destructor while it calls the server.
template <typename Body>
auto call(Body body) {
    using Result = std::invoke_result_t<Body&>;
    if constexpr (std::is_void_v<Result>) {
        detail::call_guarded([](void* closure) { (*static_cast<Body*>(closure))(); }, &body);
    } else {
        static_assert(std::is_trivially_destructible_v<Result>, "a server error would skip the destructor");
        Result result{};
        call([&] { result = body(); });
        return result;
    }
}

// Runs our code for the server, and reports what it throws as a server error. It costs nothing until then.
template <typename Body>
auto enter(Body body) {
    const detail::Report* report = nullptr;
    try {
        return body();
    } catch (...) {
        report = detail::report_current_exception();
    }
    // Only now, with the handler ended, is it safe to jump.
    detail::raise(report);
}

inline void check_for_interrupts() {
    if (INTERRUPTS_PENDING_CONDITION()) {
        call([] { ProcessInterrupts(); });
    }
}

int errcode_of(SqlState state);

}  // namespace tagging::pg

// Declares the SQL-callable function `tagging_<name>`. Its body follows, and sees `fcinfo`.
#define TAGGING_FUNCTION(name)                                          \
    static Datum name##_body([[maybe_unused]] FunctionCallInfo fcinfo); \
    extern "C" {                                                        \
    PGDLLEXPORT Datum tagging_##name(FunctionCallInfo fcinfo);          \
    PG_FUNCTION_INFO_V1(tagging_##name);                                \
    Datum tagging_##name(FunctionCallInfo fcinfo) {                     \
        return tagging::pg::enter([&] { return name##_body(fcinfo); }); \
    }                                                                   \
    }                                                                   \
    static Datum name##_body([[maybe_unused]] FunctionCallInfo fcinfo)
