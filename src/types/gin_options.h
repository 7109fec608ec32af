// The options of the GIN class: `pairs = true` and `common = 'a, b, c'`.
#pragma once

#include <optional>

#include "core/tagset/tagset.h"
#include "pg/server.h"

namespace tagging::types {

struct GinOptions {
    bool pairs = false;
    std::optional<TagSet> common;  // if given, only these tags are paired
};

// Of the index that calls a support function.
GinOptions gin_options_of(FunctionCallInfo fcinfo);

}  // namespace tagging::types
