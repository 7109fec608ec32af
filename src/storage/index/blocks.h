// The blocks of the posting index: consecutive stretches of a tenant's entries, one to a row.
//
// A block holds the positions after one bound and up to another. Together they cover every position, so a
// reader can tell when it has the right block, and when that is missing.
#pragma once

#include "storage/index/change_sorter.h"
#include "storage/tables/tables.h"

namespace tagging {

inline const pg::TableName kPostings{"postings", "tenant_id checksum bound block after", {"postings_pkey"}};

template <typename Bytes>
struct BlockRow : pg::Stored {
    static constexpr const pg::TableName& kTable = kPostings;

    TenantId tenant = 0;
    int32_t checksum = 0;
    Bytes bound;
    Bytes bytes;
    Bytes after;

    [[nodiscard]] bool holds(std::string_view position) const {
        return order_of(position, bound) <= 0 && order_of(after, position) < 0;
    }

    auto fields() { return std::tie(tenant, checksum, bound, bytes, after); }
};

using StoredBlock = BlockRow<std::string>;

// It points into bytes that someone else holds.
using BlockView = BlockRow<std::string_view>;

int32_t checksum_of(std::string_view block);

// Throws XX001 unless a block is as it was written.
void check_block(std::string_view block, int32_t checksum);

// Gives a tenant with no blocks one that is empty.
void start_blocks(pg::Store& store, TenantId tenant);

// Applies changes to the latest blocks. The caller holds the tenant's index state locked. Returns the
// kinds of list that they were to.
ListKinds merge_into_blocks(pg::Store& store, TenantId tenant, ChangeSorter& changes);

}  // namespace tagging
