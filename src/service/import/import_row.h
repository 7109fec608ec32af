// A row of an import, and the form in which it passes through sorts.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// The words of the column `state`.
enum class GivenState : uint8_t { Active, Suggested, Rejected, Hidden, Pending, Unstated };

// Rows take effect in this order.
struct Arrival {
    Microseconds time = INT64_MAX;  // never
    int64_t row = 0;

    auto operator<=>(const Arrival&) const = default;

    // Sorts as arrivals do.
    [[nodiscard]] std::array<char, 16> key() const;
};

struct ImportRow {
    int64_t number = 0;  // from 1, in the order read
    Microseconds added_at = 0;
    std::optional<Microseconds> item_created_at;
    std::string_view spelling;     // tag, or tag, name and spelling between NULs; empty for no tag
    uint32_t spelling_number = 0;  // in its ImportPlan
    std::string_view fields;       // JSON; empty for none
    Placement placement;
    Actor actor;
    std::optional<double> confidence;
    Source source = Source::User;
    GivenState state = GivenState::Unstated;

    [[nodiscard]] Arrival arrival() const { return {added_at, number}; }
    [[nodiscard]] bool has_tag() const { return !spelling.empty(); }
    [[nodiscard]] bool hides_tag() const {
        return state == GivenState::Hidden || state == GivenState::Pending;
    }
    [[nodiscard]] Tagging tagging(Writer& writer) const;
};

inline std::string_view tag_in(std::string_view spelling) {
    return spelling.substr(0, spelling.find('\0'));
}

inline std::optional<std::string_view> name_in(std::string_view spelling) {
    const size_t end_of_tag = spelling.find('\0');
    const std::string_view name =
        end_of_tag != std::string_view::npos ? tag_in(spelling.substr(end_of_tag + 1)) : "";
    return name.empty() ? std::nullopt : std::optional(name);
}

// The column `spelling`, or else `tag`.
inline std::string_view typed_in(std::string_view spelling) {
    return spelling.ends_with('\0') ? tag_in(spelling) : spelling.substr(spelling.rfind('\0') + 1);
}

// The texts of an item and its rows are views of what they were unpacked from.
struct ImportItem {
    std::string_view key;
    std::vector<ImportRow> rows;

    // When it counts as created, if it is new.
    [[nodiscard]] Arrival arrival() const;
};

// Runs `take` on each of an item's rows. A row for which it throws goes to `refuse`, and is dropped.
template <typename Take, typename Refuse>
void keep_rows(ImportItem& item, Take take, Refuse refuse) {
    for (ImportRow& row : item.rows) {
        pg::check_for_interrupts();
        try {
            take(row);
        } catch (const Error& error) {
            // Any other error may have left the server's state half changed.
            if (!is_fault_of_input(error)) {
                throw;
            }
            refuse(row, error);
            row.number = 0;
        }
    }
    std::erase_if(item.rows, [](const ImportRow& row) { return row.number == 0; });
}

void pack_row(std::string& out, const ImportRow& row);
void unpack_rows(std::string_view packed, std::vector<ImportRow>& rows);

void pack_item(std::string& out, std::string_view key, std::span<const ImportRow> rows);
void unpack_item(std::string_view packed, ImportItem& item);

}  // namespace tagging
