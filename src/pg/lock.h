// A lock in the server's lock table that stands for a duty. Unless released, it lasts as the transaction
// does.
#pragma once

#include "pg/bridge.h"

extern "C" {
#include <storage/lock.h>
}

namespace tagging::pg {

class Lock {
  public:
    // Each relation of ours can name one.
    explicit Lock(Oid relation) {
        constexpr uint16_t kDuty = 2;  // turns use 0, and tenants 1
        SET_LOCKTAG_OBJECT(tag_, MyDatabaseId, relation, 0, kDuty);
    }

    void acquire(LOCKMODE mode) const {
        call([&] { LockAcquire(&tag_, mode, false, false); });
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
