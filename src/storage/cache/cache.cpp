#include "storage/cache/cache.h"

#include <list>

#include "storage/cache/replay.h"
#include "storage/index/blocks.h"
#include "storage/index/compaction.h"
#include "storage/tables/tenants.h"

extern "C" {
#include <access/xact.h>
}

namespace tagging {

int cache_kilobytes = 0;

namespace {

struct IdleCache {
    std::unique_ptr<TenantCache> cache;
    size_t bytes;
};

// The latest used comes first.
std::list<IdleCache> idle_caches;
std::unordered_map<std::string_view, std::list<IdleCache>::iterator> idle_by_tenant;
size_t idle_bytes = 0;

std::unique_ptr<TenantCache> take(std::list<IdleCache>::iterator place) {
    std::unique_ptr<TenantCache> cache = std::move(place->cache);
    idle_bytes -= place->bytes;
    idle_by_tenant.erase(cache->tenant.name);
    idle_caches.erase(place);
    return cache;
}

std::unique_ptr<TenantCache> take(std::string_view tenant) {
    const auto found = idle_by_tenant.find(tenant);
    return found != idle_by_tenant.end() ? take(found->second) : nullptr;
}

void for_each_map(auto& cache, auto visit) {
    visit(cache.lists);
    visit(cache.scope_sets);
    visit(cache.tag_unions);
    visit(cache.forward);
    visit(cache.forward_places);
    visit(cache.items.by_number);
    visit(cache.items.by_key);
    visit(cache.completion_buckets);
    visit(cache.vocabulary.tags);
    visit(cache.vocabulary.names);
    visit(cache.vocabulary.prefixes);
    visit(cache.vocabulary.unknown);
}

// Drops what has gone unused longest.
void shrink(TenantCache& cache, size_t target_bytes) {
    std::vector<Use> uses;
    for_each_map(cache, [&](const auto& map) { map.list_uses(uses); });
    std::ranges::sort(uses, {}, &Use::time);
    uint64_t until = 0;
    size_t bytes = cache.bytes();
    for (auto use = uses.begin(); use != uses.end() && bytes > target_bytes; ++use) {
        bytes -= use->bytes;
        until = use->time;
    }
    for_each_map(cache, [&](auto& map) { map.erase_used_until(until); });
}

// A restore logs nothing, and may bring the same numbers with other contents. But it writes every row anew,
// so a row that is still the one that the cache was built from shows that there has been none.
bool has_same_history(pg::Store& store, const TenantCache& cache, const IndexState& state) {
    if (state.epoch != cache.state.epoch || cache.replayed.first_unread() <= state.pruned_through) {
        return false;
    }
    if (state.generation == cache.state.generation) {
        return state.written_by == cache.state.written_by;
    }
    const auto entry = store.find<LogEntry>(pg::Where().is(state.tenant, cache.last_entry.position));
    return entry && entry->written_by == cache.last_entry.written_by;
}

// A restore fills the tables one by one, so a cache must not outlast a table's being empty.
bool has_vocabulary(pg::Store& store, TenantId tenant) {
    return store.find<TagHead>(pg::Where().is(tenant)) && store.find<Name>(pg::Where().is(tenant));
}

}  // namespace

size_t ScopeSet::bytes() const {
    constexpr size_t kUsualBytesPerScope = 96;
    return scopes.size() * kUsualBytesPerScope + items.bytes() +
           (usage ? usage->capacity() * sizeof(int32_t) : 0);
}

size_t TenantCache::bytes() const {
    size_t total = sizeof *this + (uncompacted ? uncompacted->bytes() : 0) +
                   (vocabulary.merges ? vocabulary.merges->bytes() : 0);
    for_each_map(*this, [&](const auto& map) { total += map.bytes(); });
    return total;
}

std::unique_ptr<TenantCache> check_out_cache(pg::Store& store, std::string_view tenant_name) {
    std::unique_ptr<TenantCache> cache = take(tenant_name);
    pg::SavedSnapshot snapshot = pg::SavedSnapshot::of_active_snapshot();
    // A serializable reader must look at the log, which is how it learns of writers.
    if (cache && snapshot.same_as(cache->snapshot) && !IsolationIsSerializable()) {
        return cache;
    }

    cache = cache ? std::move(cache) : std::make_unique<TenantCache>();
    std::optional<Tenant> tenant = store.find_again<Tenant>(
        cache->tenant_place, [&](const Tenant& found) { return found.name == tenant_name; },
        [&] { return pg::Where(Tenant::kByName).is(tenant_name); });
    if (!tenant) {
        return nullptr;
    }
    if (tenant->presence == Presence::Away) {
        fail_on_absence(*tenant);
    }
    std::optional<IndexState> state = store.find_again<IndexState>(
        cache->state_place, [&](const IndexState& found) { return found.tenant == tenant->id; },
        [&] { return pg::Where().is(tenant->id).backward(); });
    if (!state) {
        fail_on_corrupt_index();
    }
    check_format(*state, tenant_name);
    if (!cache->is_complete || !snapshot.includes(cache->snapshot) ||
        !has_same_history(store, *cache, *state)) {
        const auto old = std::exchange(cache, std::make_unique<TenantCache>());
        cache->tenant_place = old->tenant_place;
        cache->state_place = old->state_place;
        cache->is_complete = has_vocabulary(store, tenant->id);
        cache->replayed = cache->compacted = state->compacted();
        cache->uncompacted.emplace();
        cache->highest_item = state->highest_item;
    } else if (cache->state.generation != state->generation) {
        cache->compacted = state->compacted();
        cache->uncompacted.reset();
    }
    cache->tenant = std::move(*tenant);
    cache->state = std::move(*state);
    cache->snapshot = std::move(snapshot);

    read_log(store, cache->tenant.id, cache->replayed, nullptr, [&](LogEntry& entry) {
        cache->last_entry = {entry.position, entry.written_by};
        replay(entry.bytes, *cache);
        if (cache->uncompacted) {
            cache->uncompacted->add(std::move(entry.bytes));
        }
    });
    cache->replayed.close_gaps_behind(cache->compacted);
    return cache;
}

void check_in_cache(std::unique_ptr<TenantCache> cache) {
    take(cache->tenant.name);  // one that a nested read left
    if (cache->bytes() > cache_capacity()) {
        shrink(*cache, cache_capacity() / 8 * 7);
    }
    const size_t bytes = cache->bytes();
    const bool fits = bytes <= cache_capacity();
    while (idle_bytes + (fits ? bytes : 0) > cache_capacity()) {
        take(std::prev(idle_caches.end()));
    }
    if (fits) {
        idle_caches.push_front({std::move(cache), bytes});
        idle_bytes += bytes;
        idle_by_tenant.emplace(idle_caches.front().cache->tenant.name, idle_caches.begin());
    }
}

void forget_own_changes_in_caches() {
    for (auto next = idle_caches.begin(); next != idle_caches.end();) {
        if (const auto place = next++; place->cache->snapshot.shows_own_changes()) {
            take(place);
        }
    }
}

}  // namespace tagging
