#include "storage/tables/name_resolution.h"

#include <algorithm>

namespace tagging {

std::optional<Name> name_serving_among(std::vector<Name> rows, std::string_view identity,
                                       std::string_view spelling, Vocabulary& vocabulary) {
    std::optional<Name> general;
    if (!rows.empty() && rows.front().pin.empty()) {
        general = std::move(rows.front());
        rows.erase(rows.begin());
    }
    if (rows.empty()) {
        return general;
    }
    if (const auto exact = std::ranges::find(rows, spelling_key_of(spelling), &Name::pin);
        exact != rows.end()) {
        return *exact;
    }
    const std::optional<std::string> slug = try_slug_of(spelling);
    const auto has_slug = [&](const Name& row) { return try_slug_of(row.spelling) == slug; };
    // A pin on `working!!` must not take `working`, whether or not a tag has that name yet.
    const bool slug_is_general =
        general ? has_slug(*general) || (!general->is_synonym && vocabulary.tag(general->tag).slug == slug)
                : slug == identity;
    const auto alike = slug_is_general ? rows.end() : std::ranges::find_if(rows, has_slug);
    return alike != rows.end() ? *alike : general;
}

}  // namespace tagging
