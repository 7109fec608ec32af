// One of our sequences. Nothing here checks privileges.
//
// nextval would change what lastval() returns, which the caller may be about to read for a row of their own.
// So this works on the sequence's page, and writes the WAL record that nextval and setval write.
#pragma once

#include "pg/relation.h"

namespace tagging::pg {

class Sequence {
  public:
    explicit Sequence(const char* name);

    // Counts up by one. A crash can skip a few numbers.
    [[nodiscard]] int64_t next() const;

    // These make `last` the last number drawn, exactly, also after a crash. advance_to never goes back.
    void set(int64_t last) const;
    void advance_to(int64_t last) const;

    // 0 if none. After next(), a crash or a standby can make it a little higher.
    [[nodiscard]] int64_t last_drawn() const;

    // Where in the WAL the sequence was last changed.
    [[nodiscard]] XLogRecPtr last_change() const;

  private:
    Oid oid_;
};

// Until this, a crash can make a sequence give the same numbers again.
void make_drawn_numbers_durable();

}  // namespace tagging::pg
