// The rows of an import, read whole into memory, checked, and grouped by tenant and item.
#pragma once

#include <deque>
#include <map>

#include "core/base/interner.h"
#include "service/import/import_report.h"
#include "storage/tables/tables.h"

namespace tagging {

inline constexpr uint32_t kNone = UINT32_MAX;

// The words of the column `state`.
enum class GivenState : uint8_t { Active, Suggested, Rejected, Hidden, Pending, Unstated };

// Texts are numbers in their tenant's interners. Forty bytes, since there are millions.
struct ImportRow {
    Microseconds added_at = 0;
    double confidence = 0;
    uint32_t number = 0;
    uint32_t next_of_item = kNone;
    uint32_t spelling = kNone;
    uint32_t actor = kNone;
    uint32_t scope = kNone;
    Source source = Source::User;
    GivenState state = GivenState::Unstated;
    bool has_confidence : 1 = false;
    bool states_restricted : 1 = false;
    bool restricted : 1 = false;
};

// Rows take effect in this order.
struct Arrival {
    Microseconds time = 0;
    uint32_t row = 0;  // its place in ImportSource::rows

    auto operator<=>(const Arrival&) const = default;
};

inline constexpr Arrival kNever{INT64_MAX, kNone};

struct ImportItem {
    Arrival first;
    uint32_t first_read;
    uint32_t last_read;
};

struct ImportTenant {
    Interner keys;
    std::vector<ImportItem> items;  // by key

    // A tag as given, and after a NUL its name if that is given too.
    Interner spellings;
    std::vector<Arrival> first_uses;  // by spelling; kNever for a bad one

    Interner actors;
    Interner scopes;
    bool moderates = false;  // some row is hidden or pending
};

struct ImportSource {
    std::map<std::string, ImportTenant, std::less<>> tenants;
    std::deque<ImportRow> rows;
    int64_t rows_read = 0;
};

ImportSource read_import_source(Oid relation, ImportReport& report);

}  // namespace tagging
