// Asking for memory before it is read. Waits for several places then overlap, and are no longer than one.
#pragma once

#include <cstddef>

namespace tagging {

inline constexpr size_t kCacheLineBytes = 64;

// The memory need not be valid.
[[gnu::always_inline]] inline void prefetch(const void* start, size_t bytes = 1) {
    for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
        __builtin_prefetch(static_cast<const char*>(start) + offset);
    }
    __builtin_prefetch(static_cast<const char*>(start) + bytes - 1);
}

}  // namespace tagging
