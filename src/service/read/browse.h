// A whole list page in one answer: the items with their tags, the total, facets and groups of tick boxes.
#pragma once

#include "service/read/search.h"

namespace tagging {

class Browse {
  public:
    // Throws as Search does, and 22023 for an entry of `facet_by` that is neither a field nor a prefix.
    Browse(const Selection& selection, Paging paging, size_t max_facets, const pg::Texts& facet_by,
           const FindField& find_field);

    // With no visibility, for a tenant that does not exist. Returns a jsonb.
    pg::Raw run(Visibility* visibility) const;

  private:
    struct Group {
        std::string_view name;
        std::optional<Field> field;
        Prefix prefix;
    };

    const Selection& selection_;
    size_t max_rows_;
    Search search_;
    size_t max_facets_;
    std::vector<Group> groups_;
};

}  // namespace tagging
