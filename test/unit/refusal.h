#pragma once

#include <string>

#include "core/base/error.h"

namespace tagging {

// "22P02 message detail" of the error that a call throws.
template <typename Call>
std::string refusal_of(Call call) {
    try {
        call();
    } catch (const Error& error) {
        return concat(error.state, " ", error.message, " ", error.detail);
    }
    return "nothing was thrown";
}

inline std::string repeated(std::string_view text, size_t times) {
    std::string result;
    for (size_t i = 0; i < times; ++i) {
        result += text;
    }
    return result;
}

}  // namespace tagging
