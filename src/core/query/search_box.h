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

    virtual std::optional<Found> find(const TypedName& name) = 0;
    virtual bool has_tag_under(const Prefix& prefix) = 0;
};

// Text that parse_query accepts. Throws only 22001, past the limit.
std::string query_of_search_box(std::string_view typed, SeenVocabulary& vocabulary);

}  // namespace tagging
