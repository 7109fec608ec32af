#include "service/access/seen_scopes.h"

#include <algorithm>

#include "service/access/keys.h"

namespace tagging {
namespace {

constexpr size_t kMaxScopesInCall = 100000;

// No value for every scope.
std::optional<std::vector<std::string_view>> named_scopes(pg::Raw array) {
    const auto texts = pg::from_datum<pg::Texts>({array.datum, false});
    check_count(texts.size(), kMaxScopesInCall, "scopes in one call");
    std::vector<std::string_view> scopes;
    scopes.reserve(texts.size() + 1);
    for (const std::optional<std::string_view>& text : texts) {
        if (text == kEveryScope) {
            return std::nullopt;
        }
        if (text) {
            scopes.push_back(check_scope(*text));
        }
    }
    return scopes;
}

}  // namespace

std::vector<std::string_view> SeenScopes::names() const {
    auto seen = reachable_ ? named_scopes(*reachable_) : std::vector<std::string_view>();
    auto narrowed = within_ ? named_scopes(*within_) : std::nullopt;
    if (!seen) {
        return narrowed.value_or(std::vector{kEveryScope});
    }
    seen->emplace_back();
    if (narrowed) {
        std::ranges::sort(*narrowed);
        std::erase_if(*seen,
                      [&](std::string_view scope) { return !std::ranges::binary_search(*narrowed, scope); });
    }
    return std::move(*seen);
}

void SeenScopes::check() const {
    std::ignore = names();
}

IndexReader::Scopes& SeenScopes::in(Reader& reader) const {
    std::string key;
    for (const std::optional<pg::Raw>& array : {reachable_, within_}) {
        put_text(key, array ? pg::bytes_of(array->datum) : std::string_view());
    }
    IndexReader::Scopes& seen = reader.index.scopes(key, [&] { return names(); });
    // If no item has a scope, there is nothing to filter, and all callers can share one set.
    if (!reader.tenant.uses_scopes && seen.value.contains("")) {
        return reader.index.scopes({}, [] { return std::vector{kEveryScope}; });
    }
    return seen;
}

}  // namespace tagging
