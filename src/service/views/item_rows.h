// The rows that one item gives to the views taggings, item_tags and items.
#pragma once

#include "service/access/visibility.h"
#include "service/views/tag_scan.h"

namespace tagging {

enum class ItemView : uint8_t { Taggings, ItemTags, Items };

// The columns that an ItemSummary fills.
inline constexpr pg::ColumnRoles kItemSummaryColumns =
    pg::bits_for(view_column::kItem, view_column::kItemType, view_column::kItemId, view_column::kScope,
                 view_column::kRestricted);

struct UnpackedItem {
    // Null in a row that has no tag. Its tag is a root.
    using Row = const Tagging*;

    std::vector<Tagging> taggings;
    std::vector<Row> rows;
};

class ItemRows {
  public:
    ItemRows(ItemView view, Reader& reader, const pg::ScanRequest& request, const WantedRoots& roots);

    // Keeps the rows that the request allows, whatever their times.
    void unpack(const Item& item, UnpackedItem& unpacked);
    // The same, for taggings that are there already.
    void choose_rows(UnpackedItem& unpacked);

    // The value of the column kTime.
    [[nodiscard]] std::optional<Microseconds> time_of(const ItemHead& item, UnpackedItem::Row row) const {
        if (view_ == ItemView::Items) {
            return item.created_at;
        }
        return row != nullptr ? std::optional(row->added_at) : std::nullopt;
    }

    void add(const Item& item, UnpackedItem::Row row, pg::RowBatch& rows);

  private:
    [[nodiscard]] bool is_wanted(UnpackedItem::Row row) const;
    bool shows_each(const std::vector<Tagging>& taggings);
    [[nodiscard]] std::optional<std::string_view> text_of(pg::ColumnRole role, UnpackedItem::Row row) const;

    ItemView view_;
    Reader& reader_;
    const pg::ScanRequest& request_;
    const WantedRoots& roots_;
    std::vector<pg::ColumnRole> tested_;
    ItemNumber last_added_ = 0;
    Viewpoint viewpoint_{SeenScopes(std::nullopt)};
    std::optional<Visibility> anyone_;
    std::optional<std::vector<Field>> fields_;
};

}  // namespace tagging
