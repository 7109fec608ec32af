#include "storage/cache/cache_slots.h"

#include "core/base/prefetch.h"

extern "C" {
#include <utils/memutils.h>
}

namespace tagging {
namespace {

// The server's hash table keeps these in one array. A map of nodes would wait for memory several times as
// often.
struct Slot {
    uint64_t name_hash;
    TenantCache* cache;  // owned; null while a read is using it
    size_t bytes;
    bool was_used;  // since the clock's hand last passed
    char status;
};

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE uint64_t
#define SH_KEY name_hash
#define SH_HASH_KEY(table, key) mixed(key, 32)
#define SH_EQUAL(table, left, right) ((left) == (right))
#define SH_SCOPE [[maybe_unused]] static inline
#define SH_DECLARE
#define SH_DEFINE
#include <lib/simplehash.h>

slots_hash* table = nullptr;
size_t slot_bytes = 0;
std::optional<uint64_t> last_put;

slots_hash* new_table(uint32_t room) {
    return pg::call([&] { return slots_create(TopMemoryContext, room, nullptr); });
}

slots_hash& slots() {
    return table != nullptr ? *table : *(table = new_table(0));
}

// The table never shrinks by itself, and the clock's hand would pass mostly empty places.
void shrink_if_sparse() {
    constexpr uint32_t kMostPlacesPerSlot = 16;
    if (slots().size / kMostPlacesPerSlot <= slots().members) {
        return;
    }
    slots_hash* smaller = new_table(2 * slots().members);
    for (const Slot& slot : std::span(slots().data, slots().size)) {
        if (bool is_known = false; slot.status == slots_SH_IN_USE) {
            *pg::call([&] { return slots_insert(smaller, slot.name_hash, &is_known); }) = slot;
        }
    }
    slots_destroy(std::exchange(table, smaller));
}

void drop(Slot& slot) {
    slot_bytes -= slot.bytes;
    delete slot.cache;
    slots_delete_item(&slots(), &slot);
}

// A clock, as for the server's buffers. Its hand takes long steps, or the table would fill unevenly.
Slot& unused_slot() {
    constexpr uint32_t kOddStep = 0x9E3779B1;
    static uint32_t hand = 0;
    for (;;) {
        Slot& slot = slots().data[(hand += kOddStep) & slots().sizemask];
        if (slot.status == slots_SH_IN_USE && slot.name_hash != last_put &&
            !std::exchange(slot.was_used, false)) {
            return slot;
        }
    }
}

}  // namespace

std::unique_ptr<TenantCache> take_from_slot(std::string_view tenant) {
    Slot* slot = slots_lookup(&slots(), stable_hash(tenant));
    if (slot == nullptr || slot->cache == nullptr) {
        return nullptr;
    }
    prefetch(slot->cache, sizeof(TenantCache));
    return std::unique_ptr<TenantCache>(
        slot->cache->tenant.name == tenant ? std::exchange(slot->cache, nullptr) : nullptr);
}

bool was_last_put_in_slot(std::string_view tenant) {
    return last_put == stable_hash(tenant);
}

int put_in_slot(std::unique_ptr<TenantCache> cache, size_t capacity) {
    last_put.reset();
    if (capacity > 0) {
        const uint64_t hash = last_put.emplace(stable_hash(cache->tenant.name));
        bool is_known = false;
        Slot& slot = *pg::call([&] { return slots_insert(&slots(), hash, &is_known); });
        if (is_known) {
            slot_bytes -= slot.bytes;
            delete slot.cache;
        }
        slot_bytes += slot.bytes = cache->bytes();
        slot.cache = cache.release();
        slot.was_used = true;
    }
    int dropped = 0;
    for (; slot_bytes > capacity && count_slots() > (last_put ? 1 : 0); ++dropped) {
        shrink_if_sparse();
        drop(unused_slot());
    }
    return dropped;
}

// It is called while a transaction aborts, and so must not create the table.
void drop_slots_if(bool (*is_unwanted)(const TenantCache&)) {
    if (table == nullptr) {
        return;
    }
    slots_iterator next;
    slots_start_iterate(&slots(), &next);
    while (Slot* slot = slots_iterate(&slots(), &next)) {
        if (slot->cache != nullptr && is_unwanted(*slot->cache)) {
            drop(*slot);
        }
    }
}

size_t count_slots() {
    return slots().members;
}

size_t bytes_in_slots() {
    return slot_bytes;
}

}  // namespace tagging
