// A lock in the server's lock table. Unless released, it is held until the transaction ends.
#pragma once

#include "pg/bridge.h"

extern "C" {
#include <catalog/pg_class_d.h>
#include <storage/lmgr.h>
#include <storage/lock.h>
}

namespace tagging::pg {

class Lock {
  public:
    // The values are column numbers in the lock's tag: 0 is the table itself, and no table has the others.
    enum class Kind : uint16_t { Duty = 0, Turn = 2001, Tenant = 2002, Gate = 2003 };

    // The tag is that of an object in pg_class, which pg_describe_object accepts whether or not it exists.
    // The server locks relations with another kind of tag, and users' advisory locks have a third.
    explicit Lock(Oid relation, Kind kind = Kind::Duty, uint32_t key = 0) {
        // Odd, so that two keys of one relation never share a tag.
        constexpr uint32_t kSpread = 0x9E3779B1;
        SET_LOCKTAG_OBJECT(tag_, MyDatabaseId, RelationRelationId, relation + key * kSpread,
                           static_cast<uint16_t>(kind));
    }

    // Returns false if it was held already, and so took no new place in the table.
    bool acquire(LOCKMODE mode) const {
        return call([&] { return LockAcquire(&tag_, mode, false, false); }) == LOCKACQUIRE_OK;
    }

    // For a lock that is held for microseconds. The server's queue hands a lock to a sleeping process, and
    // all others wait until that one wakes. So this retries for a while before it joins the queue.
    void acquire_without_queueing(LOCKMODE mode) const {
        constexpr int kTriesAtOnce = 40;
        constexpr int kTries = 100;
        constexpr long kPauseMicroseconds = 50;
        for (int tries = 0; tries < kTries; ++tries) {
            if (try_to_acquire(mode)) {
                return;
            }
            if (tries >= kTriesAtOnce) {
                pg_usleep(kPauseMicroseconds);
            }
        }
        acquire(mode);
    }

    [[nodiscard]] LockAcquireResult attempt(LOCKMODE mode) const {
        return call([&] { return LockAcquire(&tag_, mode, false, true); });
    }

    [[nodiscard]] bool try_to_acquire(LOCKMODE mode) const { return attempt(mode) != LOCKACQUIRE_NOT_AVAIL; }

    // Returns once the transactions that now keep us from `mode` have ended. Nobody queues behind us.
    void wait_for_holders(LOCKMODE mode) const {
        call([&] { WaitForLockers(tag_, mode, false); });
    }

    // As pg_locks shows it in objid.
    [[nodiscard]] Oid id() const { return tag_.locktag_field3; }

    void release(LOCKMODE mode) const {
        call([&] { LockRelease(&tag_, mode, false); });
    }

    [[nodiscard]] bool is_held(LOCKMODE mode) const {
        const LockAcquireResult result = attempt(mode);
        if (result != LOCKACQUIRE_NOT_AVAIL) {
            release(mode);
        }
        return result != LOCKACQUIRE_NOT_AVAIL && result != LOCKACQUIRE_OK;
    }

  private:
    LOCKTAG tag_{};
};

}  // namespace tagging::pg
