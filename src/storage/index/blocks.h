// The blocks of the posting index: consecutive stretches of a tenant's entries, one to a row.
#pragma once

#include "core/index/changes.h"
#include "storage/tables/tables.h"

namespace tagging {

inline const pg::TableName kPostings{"postings", "tenant_id checksum bound block after", {"postings_pkey"}};

template <typename Bytes>
struct BlockRow : pg::Stored {
    static constexpr const pg::TableName& kTable = kPostings;
    static constexpr int kBoundInIndex = 1;

    TenantId tenant = 0;
    int32_t checksum = 0;
    Bytes bound;
    Bytes bytes;
    Bytes after;  // the bound of the block before, by which a reader can tell that one is missing

    auto fields() { return std::tie(tenant, checksum, bound, bytes, after); }
};

using StoredBlock = BlockRow<std::string>;

// It points into the server's buffer, and is valid only while it is being visited.
using BlockInPlace = BlockRow<std::string_view>;

int32_t checksum_of(std::string_view block);

// Throws XX001 unless a block is as it was written.
void check_block(std::string_view block, int32_t checksum);

// Checks a block, and visits the fragments of the lists whose keys start with a prefix.
template <typename Visit>
void visit_fragments(const BlockInPlace& block, std::string_view prefix, Visit visit) {
    check_block(block.bytes, block.checksum);
    FragmentReader fragments(block.bytes);
    for (Fragment fragment; fragments.next(fragment);) {
        if (fragment.list.starts_with(prefix)) {
            visit(fragment);
        }
    }
}

// Appends a list's stored entries from `first` through `last`. Returns false, having appended none,
// if they lie in more than `max_blocks`.
bool read_entries(pg::Store& store, TenantId tenant, std::string_view list, Entry first, Entry last,
                  std::vector<Entry>& entries, size_t max_blocks = SIZE_MAX);

// A list's last stored entries before a given one, sorted: at least `count` unless those are all.
std::vector<Entry> read_entries_before(pg::Store& store, TenantId tenant, std::string_view list, Entry end,
                                       size_t count);

// Visits the fragments of all lists whose keys start with a prefix.
void read_fragments(pg::Store& store, TenantId tenant, std::string_view prefix,
                    const std::function<void(const Fragment&)>& visit);

// Applies changes to the latest blocks. The caller holds the tenant's index state locked.
void merge_into_blocks(pg::Store& store, TenantId tenant, Backlog& changes);

}  // namespace tagging
