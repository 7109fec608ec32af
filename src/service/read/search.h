// A page of matching items, in some order.
#pragma once

#include "core/query/cursor.h"
#include "service/read/matches.h"

namespace tagging {

// As the caller wrote it.
struct Paging {
    std::optional<std::string_view> sort;
    size_t max_rows = SIZE_MAX;
    std::optional<std::string_view> after;
};

class Search {
  public:
    // Throws 22023 for a bad sort or cursor, or a query that does not suit the order.
    Search(const Paging& paging, const Query& query, const FindField& find_field);

    using Found = std::function<void(const ItemSummary& item, std::string_view cursor)>;

    // `matches` are the matcher's, with or without those that the permit refuses.
    enum class Permitted : bool { NotYet, Already };
    void run(Visibility& visibility, const Matcher& matcher, const ItemSet& matches, Permitted permitted,
             const Found& found) const;

  private:
    void read_sort(std::string_view sort, const FindField& find_field);

    const Query& query_;
    size_t max_rows_;
    Sort sort_ = Sort::Newest;
    Field field_;
    bool descending_ = false;
    uint16_t field_in_cursors_ = 0;
    std::optional<Cursor> after_;
};

}  // namespace tagging
