// The application's own function that says which restricted items a viewer may see.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pg/server.h"

namespace tagging {

class Permit {
  public:
    static constexpr size_t kMaxBatch = 1000;

    // Finds the function as the caller would, and checks that the caller may run it.
    explicit Permit(std::string_view name);

    // Of the keys asked about, which are allowed. The function runs with the caller's rights.
    [[nodiscard]] std::vector<bool> allows(std::string_view tenant, std::optional<std::string_view> viewer,
                                           const std::vector<std::string_view>& keys) const;

  private:
    Oid function_;
};

}  // namespace tagging
