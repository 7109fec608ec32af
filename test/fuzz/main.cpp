// One libFuzzer program serves all targets. TAGGING_FUZZ_TARGET names the one to run.
#include <cstdint>
#include <cstdlib>

#include "targets.h"

namespace {

const tagging::fuzz::Target& chosen_target() {
    using namespace tagging::fuzz;
    const char* name = std::getenv("TAGGING_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe)
    const auto* target = std::ranges::find(kTargets, name != nullptr ? name : "", &Target::name);
    require(target != kTargets.end(), "TAGGING_FUZZ_TARGET names a target");
    return *target;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const tagging::fuzz::Target& target = chosen_target();
    target.run({reinterpret_cast<const char*>(data), size});
    return 0;
}
