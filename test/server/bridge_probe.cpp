// Built with the error bridge alone, and loaded by test_bridge.py.
#include "pg/bridge.h"

extern "C" {
PG_MODULE_MAGIC;
}

namespace tagging {
namespace {

void throw_inside_call() {
    pg::call([] {
        // As a server function would leave it, if an exception passed through.
        static ErrorContextCallback context{nullptr, [](void*) { errcontext("stale context"); }, nullptr};
        error_context_stack = &context;
        throw Error(sqlstate::kBadArgument, "thrown inside");
    });
}

}  // namespace

TAGGING_FUNCTION(probe_restores_handlers) {
    const sigjmp_buf* handler = PG_exception_stack;
    const ErrorContextCallback* context = error_context_stack;
    try {
        throw_inside_call();
    } catch (const Error&) {
        PG_RETURN_BOOL(PG_exception_stack == handler && error_context_stack == context);
    }
    PG_RETURN_BOOL(false);
}

TAGGING_FUNCTION(probe_throws) {
    throw_inside_call();
    PG_RETURN_BOOL(false);
}

TAGGING_FUNCTION(probe_fails_in_nested_call) {
    pg::call(
        [] { pg::call([] { ereport(ERROR, errcode(ERRCODE_DIVISION_BY_ZERO), errmsg("raised inside")); }); });
    PG_RETURN_BOOL(false);
}

}  // namespace tagging
