// The one exception that our code throws. The entry point turns it into an ereport.
#pragma once

#include <concepts>
#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/utf8.h"

namespace tagging {

// Five characters, as the SQL standard writes them.
using SqlState = std::string_view;

namespace sqlstate {
inline constexpr SqlState kNotSupported = "0A000";
inline constexpr SqlState kTooLong = "22001";
inline constexpr SqlState kNullArgument = "22004";
inline constexpr SqlState kBadArgument = "22023";
inline constexpr SqlState kBadText = "22P02";
inline constexpr SqlState kBadBinary = "22P03";
inline constexpr SqlState kMissingValue = "23502";
inline constexpr SqlState kMissingRow = "23503";
inline constexpr SqlState kRepeatedKey = "23505";
inline constexpr SqlState kAgainstPolicy = "23514";
inline constexpr SqlState kHasDependents = "2BP01";
inline constexpr SqlState kBadTrigger = "39P01";
inline constexpr SqlState kSerializationFailure = "40001";
inline constexpr SqlState kNoRight = "42501";
inline constexpr SqlState kAmbiguousColumn = "42702";
inline constexpr SqlState kMissingColumn = "42703";
inline constexpr SqlState kMissing = "42704";
inline constexpr SqlState kTaken = "42710";
inline constexpr SqlState kWrongType = "42804";
inline constexpr SqlState kWrongKind = "42809";
inline constexpr SqlState kMissingTable = "42P01";
inline constexpr SqlState kOutOfMemory = "53200";
inline constexpr SqlState kRateLimit = "53400";
inline constexpr SqlState kPastLimit = "54000";
inline constexpr SqlState kNotReady = "55000";
inline constexpr SqlState kInUse = "55006";
inline constexpr SqlState kInternal = "XX000";
inline constexpr SqlState kCorrupt = "XX001";
}  // namespace sqlstate

struct Error : std::exception {
    Error(SqlState state, std::string message, std::string detail = {}, std::string hint = {})
        : state(state), message(std::move(message)), detail(std::move(detail)), hint(std::move(hint)) {}

    [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }

    SqlState state;
    std::string message;
    std::string detail;
    std::string hint;

    // Of a refusal by policy: a fixed word, and the tag names that break the rule.
    std::string_view rule;
    std::vector<std::string> names;
};

inline Error refusal_by(std::string_view rule, std::vector<std::string> names, Error error) {
    error.rule = rule;
    error.names = std::move(names);
    return error;
}

// The usual refusal, which is 23514.
inline Error refusal_by(std::string_view rule, std::vector<std::string> names, std::string message,
                        std::string detail = {}, std::string hint = {}) {
    return refusal_by(
        rule, std::move(names),
        Error(sqlstate::kAgainstPolicy, std::move(message), std::move(detail), std::move(hint)));
}

// True for a bad value, a breach of policy or a limit: the classes of error that one input is to blame for.
inline bool is_fault_of_input(const Error& error) {
    return error.state.starts_with("22") || error.state.starts_with("23") || error.state.starts_with("54");
}

// Joins strings and numbers into a message.
template <typename... Parts>
std::string concat(const Parts&... parts) {
    std::string joined;
    const auto append = [&joined]<typename Part>(const Part& part) {
        if constexpr (std::integral<Part>) {
            joined += std::to_string(part);
        } else {
            joined += part;
        }
    };
    (append(parts), ...);
    return joined;
}

// A user's value in double quotes, shortened at a character boundary so that messages stay readable.
inline std::string in_quotes(std::string_view value) {
    constexpr size_t kMaxShownBytes = 120;
    if (value.size() <= kMaxShownBytes) {
        return concat("\"", value, "\"");
    }
    size_t end = kMaxShownBytes;
    while (end > 0 && is_continuation(value[end])) {
        --end;
    }
    return concat("\"", value.substr(0, end), "...\"");
}

}  // namespace tagging
