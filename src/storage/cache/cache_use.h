// What monitoring shows of this connection's cache.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tagging {

struct CacheUse {
    size_t tenants = 0;
    size_t bytes = 0;
    size_t capacity = 0;
    int64_t reads = 0;
    int64_t hits = 0;       // reads that could use what was kept of their tenant
    int64_t evictions = 0;  // times that a tenant, or some of its lists, had to make room
};

CacheUse cache_use();

}  // namespace tagging
