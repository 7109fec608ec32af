// A probe reads the first few entries of a range straight from one leaf of a b-tree.
//
// A scan costs several times as much: it has to be set up, compares through function calls, and tests every
// entry up to the end of its page. Whatever a probe cannot tell is left to a scan.
#pragma once

#include "pg/index_entry.h"
#include "pg/where.h"

extern "C" {
#include <storage/itemptr.h>
#include <utils/relcache.h>
}

namespace tagging::pg {

struct Probed {
    size_t rows = 0;
    bool complete = false;  // the range has no further entry
};

// Starts to load what a probe from there reads.
void prefetch_leaf(Relation btree, ProbeHint hint);

// Fills `rows` with the places that the entries lead to. The snapshot must be an MVCC one, since those places
// may be given to later rows at once.
Probed probe(Relation table, Relation btree, const Where& where, ProbeHint& hint,
             std::span<ItemPointerData> rows, Screen screen);

}  // namespace tagging::pg
