#include "pg/worker.h"

#include "pg/bridge.h"

extern "C" {
#include <access/xact.h>
#include <postmaster/bgworker.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
}

namespace tagging::pg {

bool run_in_worker(const char* function, const char* description, int32_t argument) {
    return call([&] {
        BackgroundWorker worker{};
        strlcpy(worker.bgw_name, description, sizeof worker.bgw_name);
        strlcpy(worker.bgw_type, description, sizeof worker.bgw_type);
        strlcpy(worker.bgw_library_name, "$libdir/tagging", sizeof worker.bgw_library_name);
        strlcpy(worker.bgw_function_name, function, sizeof worker.bgw_function_name);
        worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
        worker.bgw_start_time = BgWorkerStart_ConsistentState;
        worker.bgw_restart_time = BGW_NEVER_RESTART;
        worker.bgw_main_arg = ObjectIdGetDatum(MyDatabaseId);
        std::memcpy(worker.bgw_extra, &argument, sizeof argument);
        worker.bgw_notify_pid = MyProcPid;

        BackgroundWorkerHandle* handle = nullptr;
        if (!IsUnderPostmaster || !RegisterDynamicBackgroundWorker(&worker, &handle)) {
            return false;
        }
        const BgwHandleStatus status = WaitForBackgroundWorkerShutdown(handle);
        pfree(handle);
        return status == BGWH_STOPPED;
    });
}

int32_t worker_argument() {
    int32_t argument = 0;
    std::memcpy(&argument, MyBgworkerEntry->bgw_extra, sizeof argument);
    return argument;
}

void serve_as_worker(void (*body)()) {
    pqsignal(SIGTERM, die);
    BackgroundWorkerUnblockSignals();
    BackgroundWorkerInitializeConnectionByOid(DatumGetObjectId(MyBgworkerEntry->bgw_main_arg), InvalidOid, 0);
    SetConfigOption("default_transaction_isolation", "read committed", PGC_SUSET, PGC_S_OVERRIDE);
    SetConfigOption("default_transaction_read_only", "off", PGC_SUSET, PGC_S_OVERRIDE);
    // The deadlock detector does not know that the caller waits for us.
    SetConfigOption("lock_timeout", "2s", PGC_SUSET, PGC_S_OVERRIDE);

    StartTransactionCommand();
    enter(body);
    CommitTransactionCommand();
}

}  // namespace tagging::pg
