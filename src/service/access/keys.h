// The keys of tenants, items, scopes and actors, and their limits. Each check returns its argument.
#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace tagging {

using Actor = std::optional<std::string_view>;

inline std::optional<std::string_view> scope_or_null(std::string_view scope) {
    return scope.empty() ? std::nullopt : std::optional(scope);
}

std::string_view check_tenant(std::string_view tenant);
std::string_view check_item_key(std::string_view key);
std::string_view check_scope(std::string_view scope);

// An empty actor is none, as a form or a CSV file gives it.
Actor check_actor(Actor actor);
std::string_view check_consumer(std::string_view consumer);
double check_confidence(double confidence);

// Throws 54000 if a call was given more than `limit` of something.
void check_count(size_t count, size_t limit, std::string_view what);

// Which of some words a text is, whatever its case and the space around it. Throws 22023 if none.
size_t index_of_word(std::string_view text, std::span<const std::string_view> words, std::string_view what);

template <typename Enum>
Enum parse_word(std::string_view text, std::span<const std::string_view> words, std::string_view what) {
    return static_cast<Enum>(index_of_word(text, words, what));
}

}  // namespace tagging
