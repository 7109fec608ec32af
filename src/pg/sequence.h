// One of our sequences. Nothing here checks privileges.
//
// nextval would change what lastval() returns, which the caller may be about to read for a row of their own.
// So numbers are drawn with setval, which also logs each exactly: neither a crash nor a standby skips ahead.
#pragma once

#include "pg/relation.h"

namespace tagging::pg {

class Sequence {
  public:
    explicit Sequence(const char* name);

    // Counts up by one, from `used` if that is higher than the last number drawn.
    [[nodiscard]] int64_t next(int64_t used = 0) const;

    // Makes `last` the last number drawn. It does not take turns with next().
    void set(int64_t last) const;

    // 0 if none.
    [[nodiscard]] int64_t last_drawn() const;

    // Where in the WAL the sequence was last changed.
    [[nodiscard]] XLogRecPtr last_change() const;

  private:
    Oid oid_;
};

// Until this, a crash can make a sequence give the same numbers again.
void make_drawn_numbers_durable();

}  // namespace tagging::pg
