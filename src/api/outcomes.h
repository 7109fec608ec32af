// The result of a write that reports on each tag.
#pragma once

#include "pg/function.h"
#include "service/write/tag_writes.h"

namespace tagging {

inline Datum rows_of(FunctionCallInfo fcinfo, const std::vector<TagOutcome>& outcomes) {
    pg::Rows rows(fcinfo);
    for (const TagOutcome& tag : outcomes) {
        rows.add(tag.id, tag.slug, tag.name, kOutcomeNames[static_cast<size_t>(tag.outcome)]);
    }
    return rows.finish();
}

}  // namespace tagging
