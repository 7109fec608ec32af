// A map for caches, which knows how much its values weigh and when each was last used.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "core/base/node_map.h"

namespace tagging {

// Lets a map with string keys be searched with a view.
struct TextHash {
    using is_transparent = void;
    size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

template <typename Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

// What a string holds outside itself.
inline size_t heap_bytes(const std::string& text) {
    return text.capacity() > std::string().capacity() ? text.capacity() + 2 * sizeof(void*) : 0;
}

struct Use {
    uint64_t time;
    size_t bytes;
};

// One clock for all maps, so that their uses can be compared.
inline uint64_t next_use_time() {
    static uint64_t time = 0;
    return ++time;
}

// A Value has a method bytes() for what it holds outside itself. It stays at its address until erased.
template <typename Key, typename Value>
class LruMap {
  public:
    struct Slot {
        Value value;
        Use use;
    };

    template <typename Like>
    Slot* find(const Like& key) {
        Slot* slot = slots_.find(key);
        if (slot != nullptr) {
            slot->use.time = next_use_time();
        }
        return slot;
    }

    Slot& put(const Key& key, Value value) {
        erase(key);
        size_t overhead = sizeof(Key) + sizeof(Slot) + kNodeBytes;
        if constexpr (std::is_same_v<Key, std::string>) {
            overhead += heap_bytes(key);
        }
        const Use use{next_use_time(), overhead + value.bytes()};
        Slot& slot = slots_.insert(key, {std::move(value), use});
        bytes_ += use.bytes;
        return slot;
    }

    Slot& find_or_add(const Key& key) {
        Slot* slot = find(key);
        return slot != nullptr ? *slot : put(key, {});
    }

    // A change is no use: it must not keep alive what nobody reads.
    template <typename Change>
    void change(Slot& slot, Change apply) {
        const size_t before = slot.value.bytes();
        apply(slot.value);
        const size_t growth = slot.value.bytes() - before;
        slot.use.bytes += growth;
        bytes_ += growth;
    }

    template <typename Like, typename Change>
    void change_if_present(const Like& key, Change apply) {
        if (Slot* slot = slots_.find(key)) {
            change(*slot, apply);
        }
    }

    template <typename Change>
    void change_all(Change apply) {
        slots_.for_each([&](Slot& slot) { change(slot, apply); });
    }

    void erase(const Key& key) {
        if (const Slot* slot = slots_.find(key)) {
            bytes_ -= slot->use.bytes;
            slots_.erase(key);
        }
    }

    void erase_used_until(uint64_t time) {
        slots_.erase_if([&](const Slot& slot) {
            bytes_ -= slot.use.time <= time ? slot.use.bytes : 0;
            return slot.use.time <= time;
        });
    }

    void list_uses(std::vector<Use>& uses) const {
        slots_.for_each([&](const Slot& slot) { uses.push_back(slot.use); });
    }

    [[nodiscard]] size_t size() const { return slots_.size(); }
    [[nodiscard]] size_t bytes() const { return bytes_; }

  private:
    static constexpr size_t kNodeBytes =
        8 * sizeof(void*);  // its share of the cells, and the allocator's header

    NodeMap<Key, Slot> slots_;
    size_t bytes_ = 0;
};

}  // namespace tagging
