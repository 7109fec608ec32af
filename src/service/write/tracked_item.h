// What a direct write may not do to an item that is a row of a tracked table: contradict that row.
#pragma once

#include "core/records/tagging.h"
#include "storage/tracked/mapping.h"

namespace tagging {

class TrackedItem {
  public:
    // One that refuses nothing.
    TrackedItem() = default;
    TrackedItem(std::string_view tenant, std::string_view item);

    // True if a column holds the item's taggings of that source.
    [[nodiscard]] bool has_column_for(Source source) const {
        return source == Source::User && table_ && table_->has(kTagsColumn);
    }

    // These throw 23514.
    void require_free_of(ColumnRole role) const {
        if (table_ && table_->has(role)) {
            fail_on_column(role);
        }
    }
    void require_free(Source source) const {
        if (has_column_for(source)) {
            fail_on_column(kTagsColumn);
        }
    }
    void require_free_field(std::string_view field) const;
    void require_no_row() const;

    // Throws 23503.
    void require_row() const;

  private:
    [[nodiscard]] bool has_row() const;
    [[noreturn]] void fail_on_column(size_t column) const;

    SharedMapping table_;
    std::string tenant_;
    std::string item_;
};

// Throws 2BP01 if a column feeds the field, in that tenant or with none in any.
void require_untracked_field(std::optional<std::string_view> tenant, std::string_view field);

}  // namespace tagging
