#include "storage/tenants/routes.h"

extern "C" {
#include <access/xact.h>
#include <storage/proc.h>
#include <utils/fmgrprotos.h>
#include <utils/guc.h>
#include <utils/timeout.h>
#include <utils/timestamp.h>
}

namespace tagging {
namespace {

struct Route : pg::Stored {
    static inline const pg::TableName kTable{"routes", "hash is_here", {"routes_pkey"}};

    std::string hash;
    bool is_here = false;

    auto fields() { return std::tie(hash, is_here); }
};

emit_log_hook_type next_log_hook = nullptr;

void recode_cancel(ErrorData* error) {
    if (next_log_hook != nullptr) {
        next_log_hook(error);
    }
    if (error->sqlerrcode == ERRCODE_QUERY_CANCELED && call_is_routed()) {
        error->sqlerrcode = ERRCODE_OPERATOR_INTERVENTION;
    }
}

}  // namespace

// With these arguments, the server raises no error.
bool call_is_routed() {
    const char* setting = GetConfigOption("tagging_proxy.routed", true, false);
    return setting != nullptr && std::string_view(setting) == "on";
}

void recode_cancels_for_routers() {
    next_log_hook = std::exchange(emit_log_hook, recode_cancel);
}

void apply_routed_timeout() {
    if (StatementTimeout > 0 && call_is_routed()) {
        pg::call([] {
            enable_timeout_at(STATEMENT_TIMEOUT, TimestampTzPlusMilliseconds(
                                                     GetCurrentStatementStartTimestamp(), StatementTimeout));
        });
    }
}

void require_route_to_here(pg::Store& store, std::string_view tenant) {
    if (call_is_routed() || !store.find<Route>(pg::Where())) {
        return;
    }
    const Datum name = pg::varlena_datum(tenant);
    const std::string_view hash =
        pg::bytes_of(pg::call([&] { return DirectFunctionCall1(sha256_bytea, name); }));
    std::optional<Route> route = store.find<Route>(pg::Where().is(hash));
    route = route ? route : store.find<Route>(pg::Where().is(hash.substr(0, 1)));
    if (route && !route->is_here) {
        throw Error(sqlstate::kNotReady, concat("tenant ", in_quotes(tenant), " belongs on another shard"),
                    "The router would not find it here.",
                    "Go through the router, or to the shard that tagging_proxy.shard_of names there.");
    }
}

}  // namespace tagging
