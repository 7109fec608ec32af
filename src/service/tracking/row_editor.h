// Makes an item say what its row says.
#pragma once

#include "service/write/item_edit.h"
#include "storage/tracked/table_rows.h"

namespace tagging {

// A bad value fails the statement. In a replica it is left out, since failing would stall the subscription.
class Refusals {
  public:
    explicit Refusals(const Mapping& mapping, bool warns = true) : mapping_(mapping), warns_(warns) {}

    // Returns false if `body` was refused. The item may be empty.
    bool attempt(std::string_view item, auto body) const {
        try {
            body();
            return true;
        } catch (const Error& error) {
            refuse(item, error);
            return false;
        }
    }

  private:
    void refuse(std::string_view item, Error error) const;

    const Mapping& mapping_;
    bool warns_;
};

// Those of the tags column that are not blank. They are in the row, or in the current memory context.
std::vector<std::string_view> tag_names_in(const Mapping& mapping, const TableRow& row);

struct ColumnTag {
    const TagHead* root;
    std::string_view spelling;
};

// Throws 23514 if the tenant uses scopes, and the mapping does not say which a new item has.
void require_stated_scope(const Mapping& mapping, const Tenant& tenant);

// As set_tags does. A merge can leave an item in another order, so verify does not compare this.
void put_in_order_of(std::span<const ColumnTag> tags, ItemEdit& edit);

class RowEditor {
  public:
    // The fields are the tenant's, one for each of the mapping's.
    RowEditor(const Mapping& mapping, const Refusals& refusals, Writer& writer, std::vector<Field> fields)
        : mapping_(mapping), refusals_(refusals), writer_(writer), fields_(std::move(fields)) {}

    // Creates the item if it is new. Returns false if the row's scope was refused, and it can have no item.
    // `has_scope` tells that a new item has brought its scope along from another key.
    bool place(const TableRow& row, ColumnSet columns, ItemEdit& edit, bool has_scope = false) const;

    void set_values(const TableRow& row, ColumnSet columns, ItemEdit& edit) const;
    void set_tags(std::span<const ColumnTag> tags, ItemEdit& edit,
                  std::optional<Microseconds> added_at = {}) const;

  private:
    const Mapping& mapping_;
    const Refusals& refusals_;
    Writer& writer_;
    std::vector<Field> fields_;
    mutable pg::Scratch scratch_;  // for decoding only, since a store keeps some of what it allocates
};

}  // namespace tagging
