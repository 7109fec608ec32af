#include "storage/outbox/event_seqs.h"

#include <algorithm>

#include "core/base/bytes.h"
#include "pg/sequence.h"

extern "C" {
#include <access/xlog.h>
#include <common/pg_prng.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>
}

namespace tagging {
namespace {

constexpr const char* kSeqs = "event_seqs";
constexpr const char* kSeal = "event_seal";

// A jump is longer than any run of lost numbers. Its length is random, so that two copies of one backup go
// different ways. Numbers stay exact in JSON, below 2^53, for about 50,000 jumps.
constexpr uint64_t kShortestJump = uint64_t{1} << 36;
constexpr uint64_t kLongestJump = uint64_t{1} << 38;

struct SeqJump : pg::Stored {
    static inline const pg::TableName kTable{"event_jumps", "to_seq from_seq", {"event_jumps_pkey"}};

    // Both are valid positions. The numbers between them are not.
    Seq to_seq = 0;
    Seq from_seq = 0;

    auto fields() { return std::tie(to_seq, from_seq); }
};

// Identifies this start of the server, this database, and the last change of the sequence, which a restore's
// setval also is. It is stored after each draw, in a sequence, because a rollback must not undo that.
int64_t seal_of(const pg::Sequence& seqs) {
    std::string facts;
    put_signed(facts, PgStartTime);
    put_varint(facts, MyDatabaseId);
    put_varint(facts, seqs.last_change());
    return static_cast<int64_t>(stable_hash(facts) >> 2) + 1;
}

void seal(const pg::Sequence& seqs) {
    pg::Sequence(kSeal).set(seal_of(seqs));
}

// Logs the exact number, so that after a failover the sequence tells which numbers were lost.
void set_last_seq(const pg::Sequence& seqs, Seq last) {
    seqs.set(last);
    seal(seqs);
    pg::make_drawn_numbers_durable();
}

}  // namespace

void start_seqs_at_one() {
    // On a later timeline, every event so far may have been lost.
    if (const pg::Sequence seqs(kSeqs); seqs.last_drawn() == 0 && GetWALInsertionTimeLine() == 1) {
        seal(seqs);
    }
}

bool seqs_must_jump() {
    return pg::Sequence(kSeal).last_drawn() != seal_of(pg::Sequence(kSeqs));
}

void jump_seqs_if_due(Seq stored) {
    if (!seqs_must_jump()) {
        return;
    }
    const pg::Sequence seqs(kSeqs);
    const Seq from = std::max(stored, seqs.last_drawn());
    const auto length = pg_prng_uint64_range(&pg_global_prng_state, kShortestJump, kLongestJump);
    SeqJump jump{{}, from + static_cast<Seq>(length), from};
    pg::Store store(pg::Access::Write);
    store.insert(jump);
    store.close();
    set_last_seq(seqs, jump.to_seq);
}

Seq draw_seqs(int64_t count, Seq stored) {
    jump_seqs_if_due(stored);
    const pg::Sequence seqs(kSeqs);
    const Seq last = std::max(stored, seqs.last_drawn()) + count;
    set_last_seq(seqs, last);
    return last;
}

bool was_given(pg::Store& store, Seq seq, Seq stored) {
    if (seq > stored && seq > pg::Sequence(kSeqs).last_drawn()) {
        return false;
    }
    // The sequence shows a jump before its row has committed.
    SnapshotData dirty{};
    InitDirtySnapshot(dirty);
    const std::optional<SeqJump> next = store.find<SeqJump>(pg::Where().after(seq).under(&dirty));
    return !next || seq <= next->from_seq;
}

}  // namespace tagging
