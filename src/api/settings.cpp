// The entry point of sql/api/33_settings.sql.
#include "service/write/settings.h"

#include "api/arguments.h"

namespace tagging {

TAGGING_FUNCTION(configure) {
    ServiceArguments arguments(fcinfo);
    const auto tenant = arguments.optional_tenant();
    Settings given;
    std::apply([&]<typename... Value>(
                   std::optional<Value>&... values) { ((values = arguments.optional<Value>()), ...); },
               given.values());
    Settings in_force = configure(tenant, given);
    return std::apply([&](const auto&... values) { return pg::record_of(fcinfo, values...); },
                      in_force.values());
}

}  // namespace tagging
