// The part of verify that compares tracked tables with their items.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace tagging {

// In one tenant, or in all that the caller may inspect.
void find_disagreements(
    std::optional<std::string_view> only,
    const std::function<void(std::string_view tenant, const std::string& problem)>& report);

}  // namespace tagging
