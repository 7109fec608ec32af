// What the server looks for when it loads the library.
#include "service/tracking/row_triggers.h"
#include "service/tracking/schema_changes.h"
#include "storage/cache/cache.h"
#include "storage/index/compaction.h"
#include "storage/tenants/routes.h"
#include "storage/tenants/sweep_waits.h"
#include "storage/tenants/tenants.h"

extern "C" {
#include <access/xact.h>
#include <utils/guc.h>

PG_MODULE_MAGIC;
PGDLLEXPORT void _PG_init();
}

namespace tagging {
namespace {

void on_transaction_event(XactEvent event, void* /*unused*/) {
    switch (event) {
        case XACT_EVENT_PRE_COMMIT:
            pg::enter([] { require_changes_written(TopSubTransactionId); });
            pg::enter(compact_before_commit);
            break;
        case XACT_EVENT_PRE_PREPARE:
            pg::enter([] { require_changes_written(TopSubTransactionId); });
            pg::enter(compact_before_prepare);
            break;
        case XACT_EVENT_ABORT:
        case XACT_EVENT_PREPARE:
            if (TransactionIdIsValid(GetTopTransactionIdIfAny())) {
                forget_own_changes_in_caches();
            }
            [[fallthrough]];
        case XACT_EVENT_COMMIT:
            forget_unwritten_changes(TopSubTransactionId);
            forget_commands();
            forget_log_writers();
            forget_tenant_locks();
            pg::return_free_memory();
            break;
        default:
            break;
    }
}

void on_subtransaction_event(SubXactEvent event, SubTransactionId ending, SubTransactionId /*unused*/,
                             void* /*unused*/) {
    if (event == SUBXACT_EVENT_PRE_COMMIT_SUB) {
        pg::enter([&] { require_changes_written(ending); });
    } else if (event == SUBXACT_EVENT_ABORT_SUB) {
        forget_unwritten_changes(ending);
    }
    if (event == SUBXACT_EVENT_ABORT_SUB && TransactionIdIsValid(GetCurrentTransactionIdIfAny())) {
        forget_own_changes_in_caches();
        give_up_reserved_positions();
    }
}

}  // namespace
}  // namespace tagging

TAGGING_FUNCTION(version) {
    return tagging::pg::varlena_datum(tagging::pg::kLibraryVersion);
}

void _PG_init() {
    constexpr int kDefaultCacheKilobytes = 32 * 1024;
    DefineCustomIntVariable("tagging.cache_size",
                            "Sets the memory in which each connection caches the posting index.", nullptr,
                            &tagging::cache_kilobytes, kDefaultCacheKilobytes, 0, MAX_KILOBYTES, PGC_USERSET,
                            GUC_UNIT_KB, nullptr, nullptr, nullptr);
    constexpr int kShortestPauseMilliseconds = 10;
    constexpr int kLongestPauseMilliseconds = 3'600'000;
    DefineCustomIntVariable(
        "tagging.max_pause",
        "Sets how long a call that needs a tenant alone may hold back new writers while it waits.", nullptr,
        &tagging::max_pause_milliseconds, tagging::max_pause_milliseconds, kShortestPauseMilliseconds,
        kLongestPauseMilliseconds, PGC_USERSET, GUC_UNIT_MS, nullptr, nullptr, nullptr);
    MarkGUCPrefixReserved("tagging");
    tagging::recode_cancels_for_routers();
    RegisterXactCallback(tagging::on_transaction_event, nullptr);
    RegisterSubXactCallback(tagging::on_subtransaction_event, nullptr);
}
