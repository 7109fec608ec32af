// websearch_query: the text of a search box, read with the vocabulary that the caller sees.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

std::string websearch_query(std::string_view tenant, std::string_view typed, const Viewpoint& viewpoint);

}  // namespace tagging
