// Between the server's tsvector and the packed words that a field stores, which are the same on every
// machine.
#pragma once

#include "pg/convert.h"

namespace tagging {

std::string words_of(Datum tsvector);

// In the current memory context.
Datum tsvector_of(std::string_view words);

}  // namespace tagging
