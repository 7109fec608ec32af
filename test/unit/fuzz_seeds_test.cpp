#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "../fuzz/targets.h"

namespace tagging::fuzz {
namespace {

// Every prefix too, each in memory of its own size, so that a read past the end shows.
TEST(Fuzz, SeedsKeepEveryProperty) {
    for (const Target& target : kTargets) {
        int seeds = 0;
        for (const auto& seed :
             std::filesystem::directory_iterator(concat("test/fuzz/seeds/", target.name))) {
            std::ifstream file(seed.path(), std::ios::binary);
            const std::string bytes(std::istreambuf_iterator<char>(file), {});
            for (size_t size = 0; size <= bytes.size(); ++size) {
                const std::vector<char> input(bytes.data(), bytes.data() + size);
                EXPECT_NO_THROW(target.run({input.data(), size})) << size << " bytes of " << seed.path();
            }
            ++seeds;
        }
        EXPECT_GT(seeds, 0) << target.name;
    }
}

}  // namespace
}  // namespace tagging::fuzz
