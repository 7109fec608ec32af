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
