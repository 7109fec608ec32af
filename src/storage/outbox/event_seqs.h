// The source of events' numbers, which never gives a number that a reader may already hold.
//
// A failover or a restore takes the database back in time, while readers keep their later positions. A server
// cannot always tell that from a restart. So after any of these the numbers jump far ahead, and the range
// that they jumped over is recorded. A lost position is in that range, and is refused from then on.
#pragma once

#include "pg/store.h"

namespace tagging {

using Seq = int64_t;

// For the first write of a new database, whose numbers need no jump.
void start_seqs_at_one();

// True if the server has restarted, or the data was copied or restored, since numbers were last drawn.
bool seqs_must_jump();

// For these two the caller holds the numbering lock. `stored` is the highest number in the tables, which on
// a former logical subscriber can be ahead of the sequence.
void jump_seqs_if_due(Seq stored);

// Draws consecutive numbers and returns the last. They survive a crash, even if the transaction does not.
Seq draw_seqs(int64_t count, Seq stored);

// True if this database, or the part of its past that it still has, may have given a reader that number.
bool was_given(pg::Store& store, Seq seq, Seq stored);

}  // namespace tagging
