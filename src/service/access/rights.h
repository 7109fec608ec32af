// Who may call what. Storage checks no privileges, so every entry point comes through here first.
#pragma once

#include <cstdint>
#include <string_view>

namespace tagging {

// The first four are in the order of kLevelNames.
enum class Right : uint8_t {
    Read,
    Write,
    Curate,
    Inspect,
    Own,  // superusers and the database's owner
};

// These throw 42501.
void require_right(Right right, std::string_view tenant);
void require_right_on_all_tenants(Right right);
void require_right_on_some_tenant(Right right);

bool has_right(Right right, std::string_view tenant);
bool has_right_on_all_tenants(Right right);

}  // namespace tagging
