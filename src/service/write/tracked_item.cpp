#include "service/write/tracked_item.h"

#include "storage/tracked/table_rows.h"

namespace tagging {

TrackedItem::TrackedItem(std::string_view tenant, std::string_view item) {
    const auto tables = tracked_tables();
    for (const SharedMapping& table : *tables) {
        if (table->reaches(tenant) && table->key_in(item)) {
            table_ = table;
            tenant_ = tenant;
            item_ = item;
        }
    }
}

void TrackedItem::require_free_field(std::string_view field) const {
    if (const auto column = table_ ? table_->column_of_field(field) : std::nullopt) {
        fail_on_column(*column);
    }
}

void TrackedItem::require_no_row() const {
    if (table_ && has_row()) {
        throw refusal_by("tracked_table", {},
                         concat("item ", in_quotes(item_), " is a row of ", table_->describe()),
                         "The table is tracked.", "Delete the row instead.");
    }
}

void TrackedItem::require_row() const {
    if (table_ && !has_row()) {
        throw Error(sqlstate::kMissingRow,
                    concat("item ", in_quotes(item_), " is no row of ", table_->describe()),
                    concat("The table is tracked, so each item of type ", in_quotes(table_->item_type),
                           " is one of its rows."),
                    "Insert the row first.");
    }
}

bool TrackedItem::has_row() const {
    TableRows rows(*table_, TableRows::Sight::Latest);
    const bool found = !rows.find(tenant_, item_).empty();
    rows.close();
    return found;
}

void TrackedItem::fail_on_column(size_t column) const {
    const bool tags = column == kTagsColumn;
    throw refusal_by(
        "tracked_table", {}, concat("item ", in_quotes(item_), " follows ", table_->describe(column)),
        tags ? "That column holds its tags of source \"user\"." : "The table is tracked.",
        tags ? "Update the column, or write tags of source \"admin\"." : "Update the column instead.");
}

void require_untracked_field(std::optional<std::string_view> tenant, std::string_view field) {
    const auto tables = tracked_tables();
    for (const SharedMapping& table : *tables) {
        if (const auto column = table->column_of_field(field);
            column && (!tenant || table->reaches(*tenant))) {
            throw Error(sqlstate::kHasDependents,
                        concat("field ", in_quotes(field), " follows ", table->describe(*column)), {},
                        "Call tagging.track without that column first.");
        }
    }
}

}  // namespace tagging
