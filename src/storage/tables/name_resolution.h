// Which of the names that share an identity serves a spelling.
#pragma once

#include "storage/tables/vocabulary.h"

namespace tagging {

// The rows are ordered by pin. The one pinned to the spelling serves it, else one pinned to a spelling with
// the same slug, else the identity's.
std::optional<Name> name_serving_among(std::vector<Name> rows, std::string_view identity,
                                       std::string_view spelling, Vocabulary& vocabulary);

}  // namespace tagging
