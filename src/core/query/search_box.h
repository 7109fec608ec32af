// From the text of a search box to a query: `machine learning -keras` is `machine-learning & !keras`.
#pragma once

#include "core/names/name.h"
#include "core/query/query.h"

namespace tagging {

inline constexpr size_t kMaxSearchBoxBytes = kMaxTypedNameBytes;

// The tags and names that one caller sees. Nothing else shapes the query, so it tells of no others.
class SeenVocabulary {
  public:
    struct Found {
        std::string slug;                    // of the tag
        std::vector<std::string> spellings;  // of its names that have the identity asked for
    };

    virtual ~SeenVocabulary() = default;

    std::optional<Found> find(std::string_view name) {
        const std::optional<std::string> slug = try_slug_of(name);
        return slug ? find_by(identity_of(*slug), name) : std::nullopt;
    }
    virtual bool has_tag_under(const Prefix& prefix) = 0;

    // False only if no name's identity starts so. It just saves work, so names that are not seen may count.
    virtual bool may_have_name_from(const std::string& identity) = 0;

  private:
    virtual std::optional<Found> find_by(const std::string& identity, std::string_view spelling) = 0;
};

// Text that parse_query accepts. Throws only 22001, past the limit.
std::string query_of_search_box(std::string_view typed, SeenVocabulary& vocabulary);

}  // namespace tagging
