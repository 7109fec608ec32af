#include "core/base/node_map.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <string>

namespace tagging {
namespace {

TEST(NodeMap, FindsWhatWasInsertedAtTheSameAddress) {
    constexpr int kKeys = 200;
    std::mt19937 random(1);
    NodeMap<std::string, int> map;
    std::map<std::string, int*> expected;
    for (int step = 1; step <= 20000; ++step) {
        const std::string key = std::to_string(random() % kKeys);
        const auto known = expected.find(key);
        ASSERT_EQ(map.find(key), known != expected.end() ? known->second : nullptr);
        if (known == expected.end()) {
            expected[key] = &map.insert(key, step);
        } else {
            map.erase(key);
            expected.erase(known);
        }
        if (step % 1000 == 0) {
            const int until = step - static_cast<int>(random() % 3) * 20;
            std::erase_if(expected, [&](const auto& entry) { return *entry.second <= until; });
            map.erase_if([&](int value) { return value <= until; });
            size_t visited = 0;
            map.for_each([&](int) { ++visited; });
            ASSERT_EQ(visited, expected.size());
        }
        ASSERT_EQ(map.size(), expected.size());
    }
}

}  // namespace
}  // namespace tagging
