// The entry points of sql/api/45_implications.sql.
#include "service/vocabulary/implications.h"

#include "api/arguments.h"

namespace tagging {
namespace {

bool change_implication(FunctionCallInfo fcinfo, decltype(add_implication) change) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const std::string_view tag = arguments.tag();
    const auto implies = arguments.required<std::string_view>("implies");
    return change(tenant, tag, implies, arguments.actor());
}

}  // namespace

TAGGING_FUNCTION(add_implication) {
    PG_RETURN_BOOL(change_implication(fcinfo, add_implication));
}

TAGGING_FUNCTION(remove_implication) {
    PG_RETURN_BOOL(change_implication(fcinfo, remove_implication));
}

}  // namespace tagging
