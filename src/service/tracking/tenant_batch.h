// Writes the items of one tenant's changed rows. As every writer does, it takes the tenant first, then new
// tags in the order of their identities, then items.
#pragma once

#include "core/base/interner.h"
#include "service/tracking/row_change.h"

namespace tagging {

class TenantBatch {
  public:
    // What came to light while writing.
    struct Findings {
        // For a row that was changed again, or has no item to update.
        std::function<void(const RowChange&)> try_again;
        bool met_taken_key = false;  // a new row's item was there already
    };

    TenantBatch(const Mapping& mapping, TableRows& rows, std::string_view tenant, Findings& findings)
        : mapping_(mapping), rows_(rows), tenant_(tenant), findings_(findings) {}

    // New items are numbered in the order in which they are added.
    void add(RowChange change);

    void write(Hold hold, std::span<const std::string> fields_to_unset);

  private:
    std::optional<RowPlace> only_row_of(std::string_view item);
    void note_name(std::string_view item, std::string_view name, std::string& numbers);
    void note_row(const RowChange& change, const TableRow& row, std::string& numbers);

    std::vector<Field> define_fields(Writer& writer) const;
    void find_or_create_tags(Writer& writer);
    void insert_in_bulk(Writer& writer, const RowEditor& editor, pg::Sorter& existing);
    void write_singly(Writer& writer, const RowEditor& editor, pg::Sorter& changes);
    void apply(const RowChange& change, const TableRow& row, const RowEditor& editor, ItemEdit& edit);

    const Mapping& mapping_;
    TableRows& rows_;
    std::string_view tenant_;
    Findings& findings_;
    Refusals refusals_{mapping_};

    pg::Sorter changes_ = make_tracking_sorter();
    uint64_t count_ = 0;
    uint64_t new_rows_ = 0;
    bool names_a_scope_ = false;
    bool carries_ = false;
    std::string packed_;
    pg::Scratch scratch_;

    Interner spellings_;
    std::vector<const TagHead*> roots_;  // by spelling; null for one that is refused
    std::vector<ColumnTag> tags_;        // of the row at hand
    std::vector<Field> own_fields_;
    std::vector<Field> fields_to_unset_;
};

[[noreturn]] void fail_on_repeated_key(const Mapping& mapping, std::string_view item);

}  // namespace tagging
