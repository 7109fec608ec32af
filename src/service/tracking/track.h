// Starting and ending the tracking of a table.
#pragma once

#include "storage/tracked/mapping.h"

namespace tagging {

struct TrackRequest {
    Oid table = InvalidOid;
    std::optional<std::string_view> tenant;
    std::optional<std::string_view> item_type;
    std::array<std::optional<std::string_view>, kFirstFieldColumn> columns;
    std::vector<std::string_view> field_columns;
    bool replica = false;
    bool bypass_row_security = false;
    bool unscoped = false;
};

// A request that names only a tracked table keeps its mapping.
void track(const TrackRequest& request);

// Returns false if the table was not tracked.
bool untrack(Oid table, bool delete_items);

// Throws unless all that changes the table's rows fires its triggers, and it hides no row from a reader.
void check_trackable(const Mapping& mapping);

// Those that the caller owns, or whose tenants they may inspect.
Mappings visible_tracked_tables();

}  // namespace tagging
