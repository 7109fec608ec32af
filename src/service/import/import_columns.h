// Which of an import's columns a relation has, and their values in the current row.
#pragma once

#include <array>

#include "core/index/lists.h"
#include "pg/parse.h"
#include "service/import/import.h"

namespace tagging {

enum class ImportColumn : uint8_t {
    Tenant,
    Item,
    Tag,
    Name,
    Scope,
    Restricted,
    Source,
    Confidence,
    State,
    AddedBy,
    AddedAt,
    ItemCreatedAt,
    Fields,
    Spelling,
    // Only a vocabulary has these.
    SynonymOf,
    Uses,
    Description,
    Color
};
inline constexpr size_t kImportColumns = 18;

// A date that shows the others to be misread, so that skipping its row is not enough.
struct WrongDateStyle : Error {
    using Error::Error;
};

class ImportColumns {
  public:
    // Throws 22023 if a column is missing that is required, or that another seems to be meant as.
    explicit ImportColumns(Oid relation, ImportKind kind = ImportKind::Taggings);

    [[nodiscard]] const std::string& query() const { return query_; }
    [[nodiscard]] const std::vector<std::string>& ignored() const { return ignored_; }

    // Takes a row of the query.
    void set_row(std::span<const NullableDatum> row) { row_ = row; }

    [[nodiscard]] bool has(ImportColumn column) const { return place_of(column).number >= 0; }

    [[nodiscard]] std::optional<std::string_view> text(ImportColumn column) const {
        return as<std::string_view>(column);
    }
    [[nodiscard]] std::string_view required(ImportColumn column) const;
    [[nodiscard]] std::optional<std::string_view> unless_blank(ImportColumn column) const;
    [[nodiscard]] std::optional<Microseconds> time(ImportColumn column) const;

    template <typename Value>
    [[nodiscard]] std::optional<Value> value(ImportColumn column) const {
        if (!place_of(column).is_text) {
            return as<Value>(column);
        }
        const std::optional<std::string_view> written = unless_blank(column);
        return written ? std::optional(pg::from_datum<Value>({parse(column, *written), false}))
                       : std::nullopt;
    }

  private:
    struct Place {
        int number = -1;
        bool is_text = false;
    };

    [[nodiscard]] const Place& place_of(ImportColumn column) const {
        return places_[static_cast<size_t>(column)];
    }

    template <typename Value>
    [[nodiscard]] std::optional<Value> as(ImportColumn column) const {
        return has(column) ? pg::from_datum<std::optional<Value>>(row_[place_of(column).number])
                           : std::nullopt;
    }

    [[nodiscard]] bool reads(size_t number) const;
    static Datum parse(ImportColumn column, std::string_view text);
    void check_absent_columns(const std::string& relation) const;

    ImportKind kind_;
    std::array<Place, kImportColumns> places_;
    std::string query_;
    std::vector<std::string> ignored_;
    std::span<const NullableDatum> row_;
};

}  // namespace tagging
