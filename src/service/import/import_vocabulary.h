// Loading tags and synonyms from a table or view.
#pragma once

#include "service/import/import.h"

namespace tagging {

ImportResult import_vocabulary(Oid relation);

}  // namespace tagging
