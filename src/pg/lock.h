// A lock in the server's lock table. Unless released, it lasts as the transaction does.
#pragma once

#include "pg/bridge.h"

extern "C" {
#include <storage/lock.h>
}

namespace tagging::pg {

class Lock {
  public:
    enum class Kind : uint16_t { Turn, Tenant, Duty };

    // Each relation of ours names its own.
    explicit Lock(Oid relation, Kind kind = Kind::Duty, uint32_t key = 0) {
        SET_LOCKTAG_OBJECT(tag_, MyDatabaseId, relation, key, static_cast<uint16_t>(kind));
    }

    // Returns false if it was held already, and so took no new place in the table.
    bool acquire(LOCKMODE mode) const {
        return call([&] { return LockAcquire(&tag_, mode, false, false); }) == LOCKACQUIRE_OK;
    }

    // For a lock that is held for microseconds. The server's queue hands a lock to a sleeper, and all others
    // then wait until that one is scheduled. So this tries again a while before it joins the queue.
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

    [[nodiscard]] bool try_to_acquire(LOCKMODE mode) const {
        return call([&] { return LockAcquire(&tag_, mode, false, true); }) != LOCKACQUIRE_NOT_AVAIL;
    }

    void release(LOCKMODE mode) const {
        call([&] { LockRelease(&tag_, mode, false); });
    }

    [[nodiscard]] bool is_held(LOCKMODE mode) const {
        const LockAcquireResult result = call([&] { return LockAcquire(&tag_, mode, false, true); });
        if (result != LOCKACQUIRE_NOT_AVAIL) {
            release(mode);
        }
        return result != LOCKACQUIRE_NOT_AVAIL && result != LOCKACQUIRE_OK;
    }

  private:
    LOCKTAG tag_{};
};

}  // namespace tagging::pg
