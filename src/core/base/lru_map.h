// A map for caches, which knows how much its values weigh and when each was last used.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <vector>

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
template <typename Value>
class LruMap {
  public:
    struct Slot {
        Value value;
        Use use;
    };

    Slot* find(std::string_view key) {
        const auto found = slots_.find(key);
        if (found == slots_.end()) {
            return nullptr;
        }
        found->second.use.time = next_use_time();
        return &found->second;
    }

    Slot& put(const std::string& key, Value value) {
        erase(key);
        const size_t overhead = sizeof(std::pair<std::string, Slot>) + heap_bytes(key) + kNodeBytes;
        const Use use{next_use_time(), overhead + value.bytes()};
        Slot& slot = slots_.emplace(key, Slot{std::move(value), use}).first->second;
        bytes_ += use.bytes;
        return slot;
    }

    Slot& find_or_add(const std::string& key) {
        Slot* slot = find(key);
        return slot != nullptr ? *slot : put(key, {});
    }

    // This does not count as a use, or writes would keep values that nobody reads in the cache.
    template <typename Change>
    void change(Slot& slot, Change apply) {
        const size_t before = slot.value.bytes();
        apply(slot.value);
        const size_t growth = slot.value.bytes() - before;
        slot.use.bytes += growth;
        bytes_ += growth;
    }

    template <typename Change>
    void change_if_present(std::string_view key, Change apply) {
        if (const auto found = slots_.find(key); found != slots_.end()) {
            change(found->second, apply);
        }
    }

    template <typename Change>
    void change_all(Change apply) {
        for (auto& [key, slot] : slots_) {
            change(slot, apply);
        }
    }

    void erase(const std::string& key) {
        if (const auto found = slots_.find(key); found != slots_.end()) {
            bytes_ -= found->second.use.bytes;
            slots_.erase(found);
        }
    }

    void erase_used_until(uint64_t time) {
        std::erase_if(slots_, [&](const auto& entry) {
            const Slot& slot = entry.second;
            bytes_ -= slot.use.time <= time ? slot.use.bytes : 0;
            return slot.use.time <= time;
        });
    }

    void list_uses(std::vector<Use>& uses) const {
        for (const auto& [key, slot] : slots_) {
            uses.push_back(slot.use);
        }
    }

    [[nodiscard]] size_t size() const { return slots_.size(); }
    [[nodiscard]] size_t bytes() const { return bytes_; }

  private:
    static constexpr size_t kNodeBytes = 5 * sizeof(void*);

    TextMap<Slot> slots_;
    size_t bytes_ = 0;
};

}  // namespace tagging
