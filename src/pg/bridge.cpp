#include "pg/bridge.h"

#include <new>

#include "core/base/json.h"

extern "C" {
#include <utils/memutils.h>
}

namespace tagging::pg {
namespace {

const char* copy_without_raising(std::string_view text) {
    if (text.empty() || !AllocSizeIsValid(text.size() + 1)) {
        return nullptr;
    }
    auto* copy = static_cast<char*>(palloc_extended(text.size() + 1, MCXT_ALLOC_NO_OOM | MCXT_ALLOC_ZERO));
    if (copy != nullptr) {
        text.copy(copy, text.size());
    }
    return copy;
}

// A refusal's detail is for programs, so its sentences join the hint.
detail::Report report_of(const Error& error) {
    detail::Report report{errcode_of(error.state), copy_without_raising(error.message)};
    if (error.rule.empty()) {
        report.detail = copy_without_raising(error.detail);
        report.hint = copy_without_raising(error.hint);
        return report;
    }
    try {
        report.detail =
            copy_without_raising(JsonObject().add("rule", error.rule).add("names", error.names).text());
        report.hint = copy_without_raising(
            concat(error.detail, error.detail.empty() || error.hint.empty() ? "" : " ", error.hint));
        report.constraint = copy_without_raising(error.rule);
    } catch (const std::bad_alloc&) {
        return {ERRCODE_OUT_OF_MEMORY};
    }
    return report;
}

}  // namespace

int errcode_of(SqlState state) {
    return MAKE_SQLSTATE(state[0], state[1], state[2], state[3], state[4]);
}

void detail::call_guarded(void (*function)(void*), void* closure) {
    sigjmp_buf* const outer_handler = PG_exception_stack;
    ErrorContextCallback* const outer_context = error_context_stack;
    volatile bool failed = false;
    PG_TRY();
    {
        try {
            function(closure);
        } catch (...) {
            // An exception skips PG_END_TRY. Without this, the next server error would jump into a dead
            // frame.
            PG_exception_stack = outer_handler;
            error_context_stack = outer_context;
            throw;
        }
    }
    PG_CATCH();
    { failed = true; }
    PG_END_TRY();
    if (failed) {
        throw ServerError{};
    }
}

const detail::Report* detail::report_current_exception() noexcept {
    static Report report;
    try {
        throw;
    } catch (const ServerError&) {
        report = {};
    } catch (const Error& error) {
        report = report_of(error);
    } catch (const std::bad_alloc&) {
        report = {ERRCODE_OUT_OF_MEMORY};
    } catch (const std::exception& error) {
        report = {ERRCODE_INTERNAL_ERROR, copy_without_raising(error.what())};
    } catch (...) {
        report = {ERRCODE_INTERNAL_ERROR, "unexpected C++ exception"};
    }
    return &report;
}

void detail::raise(const Report* report) {
    if (report->code == 0) {
        PG_RE_THROW();
    }
    ereport(
        ERROR, errcode(report->code),
        errmsg_internal("%s", report->message != nullptr ? report->message : "out of memory"),
        report->detail != nullptr ? errdetail_internal("%s", report->detail) : 0,
        report->hint != nullptr ? errhint("%s", report->hint) : 0,
        report->constraint != nullptr ? err_generic_string(PG_DIAG_CONSTRAINT_NAME, report->constraint) : 0);
}

}  // namespace tagging::pg
