// Datums of the types tagset and tagquery.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/query/query.h"
#include "core/tagset/tagquery.h"
#include "core/tagset/tagset.h"
#include "pg/datum.h"

namespace tagging::types {

inline TagSet tagset_of(Datum tagset) {
    return TagSet(pg::bytes_of(tagset));
}

inline TagQuery tagquery_of(Datum tagquery) {
    return TagQuery(pg::bytes_of(tagquery));
}

// In identity order.
std::vector<std::string> slugs_of(Datum tagset);

// The slugs come in any order and may repeat. Throws 54000 for too many.
Datum tagset_datum(std::span<const std::string> slugs);

// Reads each term's slug and identity, not its spelling.
Datum tagquery_datum(const Query& query);

// From an array's text or a plain list.
Datum tagset_from_text(std::string_view text);

// From an array of text, varchar or tag. NULL elements are skipped, as blank ones are.
Datum tagset_from_array(Datum array);

Datum tagset_from_jsonb(Datum jsonb);

Datum tagquery_from_text(std::string_view text);

}  // namespace tagging::types
