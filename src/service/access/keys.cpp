#include "service/access/keys.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/error.h"
#include "core/names/name.h"
#include "storage/tables/tables.h"

namespace tagging {
namespace {

std::string_view check_length(std::string_view text, size_t limit, std::string_view what) {
    if (text.size() > limit) {
        throw Error(sqlstate::kTooLong, concat(what, " ", in_quotes(text), " is too long"),
                    concat("It has ", text.size(), " bytes, and the limit is ", limit, "."));
    }
    return text;
}

}  // namespace

std::string_view check_tenant(std::string_view tenant) {
    return check_length(tenant, kMaxKeyBytes, "tenant");
}

std::string_view check_item_key(std::string_view key) {
    if (key.empty()) {
        throw Error(sqlstate::kBadArgument, "item key must not be empty");
    }
    return check_length(key, kMaxItemKeyBytes, "item key");
}

std::string_view check_scope(std::string_view scope) {
    if (scope == "*") {
        throw Error(sqlstate::kBadArgument, "a scope cannot be named \"*\"",
                    "In reads, \"*\" stands for every scope.");
    }
    return check_length(scope, kMaxKeyBytes, "scope");
}

Actor check_actor(Actor actor) {
    if (!actor || actor->empty()) {
        return std::nullopt;
    }
    return check_length(*actor, kMaxKeyBytes, "actor");
}

std::string_view check_consumer(std::string_view consumer) {
    return check_length(consumer, kMaxKeyBytes, "consumer");
}

double check_confidence(double confidence) {
    if (!(confidence >= 0 && confidence <= 1)) {
        std::array<char, 32> shortest{};
        std::to_chars(shortest.data(), &shortest.back(), confidence);
        throw Error(sqlstate::kBadArgument,
                    concat("confidence ", std::string_view(shortest.data()), " is not between 0 and 1"));
    }
    return confidence;
}

void check_count(size_t count, size_t limit, std::string_view what) {
    if (count > limit) {
        throw Error(sqlstate::kPastLimit, concat("too many ", what),
                    concat("There are ", count, ", and the limit is ", limit, "."));
    }
}

size_t index_of_word(std::string_view text, std::span<const std::string_view> words, std::string_view what) {
    auto found = std::ranges::find(words, text);
    if (found == words.end() && text.size() <= kMaxKeyBytes) {
        found = std::ranges::find(words, spelling_key_of(text));
    }
    if (found != words.end()) {
        return found - words.begin();
    }
    std::string choices;
    for (const std::string_view word : words) {
        choices += concat(choices.empty() ? "" : word == words.back() ? " or " : ", ", in_quotes(word));
    }
    throw Error(sqlstate::kBadArgument, concat("unknown ", what, " ", in_quotes(text)), {},
                concat("Use ", choices, "."));
}

}  // namespace tagging
