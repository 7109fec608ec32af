// One of our sequences. Nothing here checks privileges.
#pragma once

#include "pg/relation.h"

namespace tagging::pg {

class Sequence {
  public:
    explicit Sequence(const char* name) : oid_(internal_relation(name)) {}

    [[nodiscard]] int64_t next() const;

    // 0 if none. A crash, or a standby, can make it a little higher.
    [[nodiscard]] int64_t last_drawn() const;

  private:
    Oid oid_;
};

// Until this, a crash can make a sequence give the same numbers again.
void make_drawn_numbers_durable();

}  // namespace tagging::pg
