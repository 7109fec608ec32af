// The rows of the table in sql/tables/30_merges.sql.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

enum class MergeState : int16_t {
    Open,      // it can be undone until it is too old
    Sealed,    // its taggings are being re-pointed
    Finished,  // they have been, or were deleted
    Undone,
};

struct Merge : pg::Stored {
    static inline const pg::TableName kTable{
        "merges", "tenant_id id from_id into_id merged_at state", {"merges_pkey", "merges_in_force"}};
    static constexpr int kInForce = 1;  // those that are open or sealed

    TenantId tenant = 0;
    int32_t id = 0;
    TagId from = 0;
    TagId into = 0;
    Microseconds merged_at = 0;
    MergeState state = MergeState::Open;

    auto fields() { return std::tie(tenant, id, from, into, merged_at, state); }
};

class MergeTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    std::optional<Merge> find(int64_t id) {
        return std::in_range<int32_t>(id) ? store_.find<Merge>(own().is(id)) : std::nullopt;
    }
    // Those that are open or sealed, oldest first.
    std::vector<Merge> in_force() { return store_.all<Merge>(own(Merge::kInForce)); }
    std::optional<Merge> oldest_in_force() { return store_.find<Merge>(own(Merge::kInForce)); }

    // The tenant must be held to curate, so that nobody else is numbering a merge.
    Merge add(TagId from, TagId into, Microseconds time) {
        Merge merge{{}, tenant_, next_number<Merge>(store_, tenant_), from, into, time};
        store_.insert(merge);
        return merge;
    }
    void set_state(Merge& merge, MergeState state) {
        merge.state = state;
        store_.update(merge);
    }
};

}  // namespace tagging
