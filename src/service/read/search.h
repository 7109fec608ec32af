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

    void run(Visibility& visibility, Matcher& matcher, const Found& found) const;

    // The places of the page's items, for a caller who has taken out the matches that the permit refuses.
    std::vector<Cursor> places(Visibility& visibility, const Matcher& matcher,
                               const ItemSet& permitted) const;
    [[nodiscard]] std::string cursor_for(Cursor place) const;

    // It is given an item's summary only if that is at hand, and returns false to stop.
    using Offer = std::function<bool(Cursor place, ItemSummary* item)>;

  private:
    void walk(Visibility& visibility, const Matcher& matcher, const ItemSet& matches, bool row_tells,
              const Offer& offer) const;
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
