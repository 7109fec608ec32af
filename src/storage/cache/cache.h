// What a backend keeps of a tenant between reads, decoded.
//
// A read checks its tenant's cache out and brings it up to the read's snapshot by replaying the log. It
// checks it in again only on success, so neither an error nor a nested read can leave one half changed.
#pragma once

#include <memory>
#include <unordered_set>

#include "core/index/completions.h"
#include "core/index/forward_chunk.h"
#include "core/index/item_list.h"
#include "pg/saved_snapshot.h"
#include "storage/cache/known_items.h"
#include "storage/index/compaction.h"
#include "storage/index/forward_blocks.h"
#include "storage/index/log.h"
#include "storage/tables/vocabulary.h"

namespace tagging {

inline constexpr std::string_view kEveryScope = "*";

// Some scopes taken together, as one caller after another asks for them.
struct ScopeSet {
    std::unordered_set<std::string, TextHash, std::equal_to<>> scopes;  // may be just kEveryScope
    ItemList items;
    std::optional<std::vector<int32_t>> usage;  // by tag

    [[nodiscard]] bool is_everything() const { return scopes.contains(kEveryScope); }
    [[nodiscard]] size_t bytes() const;
};

// The items that carry any of many tags, as a wide prefix or list asks for them page after page.
struct TagUnion {
    std::vector<TagId> tags;  // sorted
    ItemList items;

    [[nodiscard]] size_t bytes() const { return tags.capacity() * sizeof(TagId) + items.bytes(); }
};

struct TenantCache {
    Tenant tenant;
    ItemNumber highest_item = 0;

    LruMap<std::string, ItemList> lists;
    LruMap<std::string, ScopeSet> scope_sets;
    LruMap<std::string, TagUnion> tag_unions;
    LruMap<ChunkIndex, ForwardChunk> forward;
    LruMap<ChunkIndex, ForwardPlaces> forward_places;
    LruMap<std::string, CompletionBucket> completion_buckets;
    KnownItems items;
    KnownVocabulary vocabulary;

    // The log entries that the blocks lack, once something has had to be read from those.
    std::optional<Backlog> uncompacted;
    LogCursor compacted;

    // Which state of which index all this reflects.
    pg::SavedSnapshot snapshot;
    IndexState state;
    bool is_complete = false;
    ItemPointerData tenant_place = {};
    ItemPointerData state_place = {};
    struct {
        LogPosition position = 0;
        TransactionId written_by = InvalidTransactionId;
    } last_entry;
    LogCursor replayed;

    [[nodiscard]] size_t bytes() const;
};

// Null if there is no such tenant.
std::unique_ptr<TenantCache> check_out_cache(pg::Store& store, std::string_view tenant);
void check_in_cache(std::unique_ptr<TenantCache> cache);

// For when this transaction's changes are undone, or leave with PREPARE.
void forget_own_changes_in_caches();

// The setting tagging.cache_size.
extern int cache_kilobytes;

inline size_t cache_capacity() {
    return static_cast<size_t>(cache_kilobytes) * 1024;
}

}  // namespace tagging
