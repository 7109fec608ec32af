// The fuzz targets. Each takes any bytes, and throws std::logic_error if a property does not hold.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "core/base/error.h"

namespace tagging::fuzz {

void fuzz_name(std::string_view input);
void fuzz_query(std::string_view input);
void fuzz_search_box(std::string_view input);
void fuzz_list(std::string_view input);
void fuzz_cursor(std::string_view input);
void fuzz_binary(std::string_view input);
void fuzz_block(std::string_view input);

struct Target {
    std::string_view name;  // also that of its directory of seeds
    void (*run)(std::string_view input);
};

inline constexpr std::array<Target, 7> kTargets = {{{"name", fuzz_name},
                                                    {"query", fuzz_query},
                                                    {"search_box", fuzz_search_box},
                                                    {"list", fuzz_list},
                                                    {"cursor", fuzz_cursor},
                                                    {"binary", fuzz_binary},
                                                    {"block", fuzz_block}}};

inline void require(bool holds, const char* property) {
    if (!holds) {
        throw std::logic_error(property);
    }
}

// No value if `read` refuses its input with one of these states. Any other error is a finding.
template <typename Read>
auto unless_refused(std::initializer_list<SqlState> states, Read read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Error& error) {
        if (std::ranges::find(states, error.state) == states.end()) {
            throw;
        }
        return std::nullopt;
    }
}

}  // namespace tagging::fuzz
