// Items as the posting index has them. A query of few columns can then leave most items' rows unread.
#pragma once

#include "service/views/item_rows.h"

namespace tagging {

class IndexedItems {
  public:
    // No value if the index lacks a column that the rows need, or if rows are quicker for so many items.
    static std::optional<IndexedItems> if_useful(ItemView view, Reader& reader, const WantedRoots& roots,
                                                 const pg::RowBatch& rows, size_t items);

    // Takes on those of some rising numbers that it can tell of, and returns the rest.
    std::vector<ItemNumber> take_on(const std::vector<ItemNumber>& numbers);

    // Sets what the rows need of the next such item, and of its taggings of the wanted roots.
    void read_next(Item& item, std::vector<Tagging>& taggings);

  private:
    struct WantedTag {
        TagId id;
        Membership items;
        std::vector<TimeAndItem> times;  // by item, if they are needed
    };

    IndexedItems(ItemView view, Reader& reader, const pg::RowBatch& rows);

    bool find_taggings(ItemNumber number, std::vector<Tagging>& taggings);

    ItemView view_;
    Reader& reader_;
    bool needs_summary_;
    bool needs_times_;
    bool needs_each_tagging_;  // and not only each tag
    Membership irregular_;
    Membership untagged_;
    std::vector<WantedTag> wanted_;  // if they are few; otherwise each item's tags are read
    std::vector<ItemNumber> numbers_;
    size_t next_ = 0;
    std::vector<ItemSummary> summaries_;  // of a few numbers, the next among them
};

}  // namespace tagging
