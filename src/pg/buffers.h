// Finding pages among the server's buffers.
//
// With many tenants a page is seldom in the processor's cache, and the server waits for memory at each step
// to a row: its table of buffers, the buffer's state, the page's header, the row. So a connection remembers
// which buffer held a page. It can then ask for all of those at once, and for many pages together.
#pragma once

#include <span>

#include "pg/server.h"

extern "C" {
#include <storage/buf.h>
#include <storage/itemptr.h>
#include <utils/relcache.h>
}

namespace tagging::pg {

// As ReadBuffer, and so only for use within pg::call.
Buffer pin_page(Relation relation, BlockNumber page);

// Whether a page is within a relation that is open. Likewise only for use within pg::call.
bool has_page(Relation relation, BlockNumber page);

// Starts to load what pinning a page reads. Returns where the page was last, or null. That buffer may hold
// any page by now, so it is good only for more prefetching.
const char* prefetch_page(Relation relation, BlockNumber page);

// Starts to load some rows of a table.
void prefetch_rows(Relation table, std::span<const ItemPointerData> rows);

}  // namespace tagging::pg
