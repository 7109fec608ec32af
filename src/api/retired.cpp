// Entry points that only the catalog of 0.1.0 names. Without them its views would fail with no word of the
// update, and so would pg_upgrade.
#include "pg/bridge.h"
#include "pg/catalog.h"

namespace tagging {
namespace {

[[noreturn]] void fail_on_retired_function() {
    pg::require_matching_version();
    throw Error(sqlstate::kInternal, "function belongs to an earlier version of the extension");
}

}  // namespace

TAGGING_FUNCTION(require_inspect) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(may_inspect) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(item_batches_support) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(item_batches) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(count_carriers) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(taggings_in) {
    fail_on_retired_function();
}

TAGGING_FUNCTION(group_of) {
    fail_on_retired_function();
}

}  // namespace tagging
