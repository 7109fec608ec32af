// 0.1.0 stored the name `A-` under the identity `a`. Such a row stays as it is, and serves `a-` too. It is
// not converted, since a restored dump takes writes before any code of ours could do that.
#pragma once

#include "core/names/name.h"
#include "storage/tables/tables.h"

namespace tagging {

// The rows that serve an identity in that way. The next column of `where` is the identity.
template <typename Row>
std::vector<Row> rows_that_gained_minus(pg::Store& store, pg::Where where, std::string_view identity) {
    if (!has_final_minus(identity)) {
        return {};
    }
    std::vector<Row> rows = store.all<Row>(where.is(identity.substr(0, identity.size() - 1)));
    std::erase_if(rows, [](const Row& row) { return !has_gained_minus(row.identity, row.spelling); });
    return rows;
}

}  // namespace tagging
