#include "storage/cache/cache.h"

#include "storage/cache/cache_slots.h"
#include "storage/cache/cache_use.h"
#include "storage/tenants/tenants.h"

extern "C" {
#include <access/xact.h>
}

namespace tagging {

int cache_kilobytes = 0;

namespace {

CacheUse counted;

// A restore logs nothing, and may bring the same numbers with other contents. But it writes every row anew,
// so a row that is still the one that the cache was built from shows that there has been none.
bool can_catch_up(pg::Store& store, const TenantCache& cache, const IndexState& state) {
    if (state.epoch != cache.state.epoch || cache.replayed.first_unread() <= state.pruned_through) {
        return false;
    }
    if (state.generation == cache.state.generation) {
        return state.written_by == cache.state.written_by;
    }
    const auto entry = cache.decoded.bytes() > 0
                           ? store.find<LogEntry>(pg::Where().is(state.tenant, cache.last_entry.position))
                           : std::nullopt;
    return entry && entry->written_by == cache.last_entry.written_by;
}

enum class Replay : uint8_t { Decoded, Recent, Both };

void replay_log(pg::Store& store, TenantCache& cache, Replay into) {
    read_log(store, cache.tenant.id, cache.replayed, nullptr, [&cache, into](const LogEntry& entry) {
        if (entry.position > cache.last_entry.position) {
            cache.last_entry = {entry.position, entry.written_by};
        }
        if (into != Replay::Recent) {
            cache.decoded.apply(entry.bytes);
        }
        if (into != Replay::Decoded) {
            cache.highest_item = std::max(cache.highest_item, cache.recent.add(entry.bytes));
        }
    });
}

void catch_up(pg::Store& store, TenantCache& cache, IndexState state, pg::SavedSnapshot snapshot) {
    const bool continues = snapshot.includes(cache.snapshot) && can_catch_up(store, cache, state);
    ++counted.reads;
    counted.hits += continues ? 1 : 0;
    if (continues && state.generation == cache.state.generation) {
        replay_log(store, cache, Replay::Both);
    } else {
        if (continues) {
            replay_log(store, cache, Replay::Decoded);
        } else {
            cache.decoded = {};
            cache.last_entry = {};
        }
        cache.blocks = KeptBlocks();
        cache.recent = {};
        cache.replayed = state.compacted();
        cache.highest_item = state.highest_item;
        replay_log(store, cache, Replay::Recent);
    }
    cache.state = std::move(state);
    cache.snapshot = std::move(snapshot);
}

}  // namespace

std::unique_ptr<TenantCache> check_out_cache(pg::Store& store, std::string_view tenant_name) {
    std::unique_ptr<TenantCache> cache = take_from_slot(tenant_name);
    pg::SavedSnapshot snapshot = pg::SavedSnapshot::of_active_snapshot();
    // A serializable reader must look at the log, which is how it learns of writers.
    if (cache && snapshot.same_as(cache->snapshot) && !IsolationIsSerializable()) {
        ++counted.reads;
        ++counted.hits;
        return cache;
    }

    cache = cache ? std::move(cache) : std::make_unique<TenantCache>();
    cache->recent.prefetch();
    store.relation<Tenant>().prefetch(cache->tenant.place);
    store.relation<IndexState>().prefetch(cache->state.place);
    store.relation<LogEntry>().prefetch(cache->replayed.hint);
    std::optional<Tenant> tenant = store.find_at<Tenant>(
        cache->tenant.place, [&](const Tenant& found) { return found.name == tenant_name; },
        [&] { return pg::Where(Tenant::kByName).is(tenant_name); });
    if (!tenant) {
        return nullptr;
    }
    if (tenant->presence == Presence::Away) {
        fail_on_absence(*tenant);
    }
    std::optional<IndexState> state = store.find_at<IndexState>(
        cache->state.place, [&](const IndexState& found) { return found.tenant == tenant->id; },
        [&] { return pg::Where().is(tenant->id).backward(); });
    if (!state) {
        fail_on_corrupt_index();
    }
    check_format(*state, tenant_name);
    cache->tenant = std::move(*tenant);
    catch_up(store, *cache, std::move(*state), std::move(snapshot));
    return cache;
}

// The latest tenant's recent changes stay even if they do not fit. Each read would have to load them again.
void check_in_cache(std::unique_ptr<TenantCache> cache) {
    const size_t capacity = cache_capacity();
    // Copies of blocks pay only while a connection stays with one tenant. Those of many tenants would push
    // more out of the processor's cache than they save.
    // They get more room where searches need little, as on a connection that serves autocomplete.
    const size_t block_room = cache->decoded.bytes() < capacity / 4 ? capacity / 2 : capacity / 8;
    if (!was_last_put_in_slot(cache->tenant.name) || cache->blocks.bytes() > block_room + capacity / 8) {
        cache->blocks = KeptBlocks();
    } else if (cache->blocks.bytes() == 0) {
        cache->blocks = KeptBlocks(block_room);
    }
    if (cache->bytes() > capacity) {
        ++counted.evictions;
        cache->decoded.shrink_to(capacity / 8 * 7 - std::min(capacity / 8 * 7, cache->blocks.bytes()));
    }
    counted.evictions += put_in_slot(std::move(cache), capacity);
}

CacheUse cache_use() {
    return {count_slots(), bytes_in_slots(), cache_capacity(),
            counted.reads, counted.hits,     counted.evictions};
}

void forget_own_changes_in_caches() {
    drop_slots_if([](const TenantCache& cache) { return cache.snapshot.shows_own_changes(); });
}

}  // namespace tagging
