#include "pg/convert.h"

extern "C" {
#include <utils/memutils.h>
}

namespace tagging::pg {

static_assert(FLOAT8PASSBYVAL, "tagging needs a 64-bit server");

MemoryContext Scratch::make_context() {
    return call([&] { return AllocSetContextCreate(parent_, "tagging scratch", ALLOCSET_DEFAULT_SIZES); });
}

void Scratch::reset() {
    MemoryContextReset(context_);
}

void Scratch::close() {
    if (context_ != nullptr) {
        MemoryContextDelete(std::exchange(context_, nullptr));
    }
}

}  // namespace tagging::pg
