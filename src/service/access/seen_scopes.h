// The scopes that a caller sees, given the arrays `scopes` and `within`.
#pragma once

#include "service/access/reader.h"

namespace tagging {

// A person's calls repeat the same arrays, so these are read only if the cache does not know their bytes.
class SeenScopes {
  public:
    explicit SeenScopes(std::optional<pg::Raw> reachable, std::optional<pg::Raw> within = {})
        : reachable_(reachable), within_(within) {}

    [[nodiscard]] bool is_narrowed() const { return within_.has_value(); }
    [[nodiscard]] SeenScopes widened() const { return SeenScopes(reachable_); }

    // Both throw for a bad scope, or too many.
    IndexReader::Scopes& in(Reader& reader) const;
    void check() const;

  private:
    // An empty one stands for items with none. Every scope is just kEveryScope.
    [[nodiscard]] std::vector<std::string_view> names() const;

    std::optional<pg::Raw> reachable_;
    std::optional<pg::Raw> within_;
};

}  // namespace tagging
