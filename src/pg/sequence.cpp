#include "pg/sequence.h"

#include <algorithm>

#include "pg/lock.h"

extern "C" {
#include <access/relation.h>
#include <access/xact.h>
#include <access/xlog.h>
#include <catalog/pg_authid_d.h>
#include <storage/bufmgr.h>
#include <utils/fmgrprotos.h>
}

namespace tagging::pg {
namespace {

// The server's functions for sequences check privileges, and callers have none on ours.
class AsSuperuser {
  public:
    AsSuperuser() {
        GetUserIdAndSecContext(&caller_, &context_);
        SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, context_ | SECURITY_LOCAL_USERID_CHANGE);
    }
    AsSuperuser(const AsSuperuser&) = delete;
    AsSuperuser& operator=(const AsSuperuser&) = delete;
    ~AsSuperuser() { SetUserIdAndSecContext(caller_, context_); }

  private:
    Oid caller_ = InvalidOid;
    int context_ = 0;
};

}  // namespace

Sequence::Sequence(const char* name) : oid_(internal_relation(name)) {
    if (!OidIsValid(oid_)) {
        throw Error(sqlstate::kNotReady,
                    concat("sequence \"", kInternalSchema, ".", name, "\" does not exist"));
    }
}

int64_t Sequence::next(int64_t used) const {
    const Lock turn(oid_);
    turn.acquire_without_queueing(ExclusiveLock);
    const int64_t number = std::max(used, last_drawn()) + 1;
    set(number);
    turn.release(ExclusiveLock);
    return number;
}

void Sequence::set(int64_t last) const {
    const AsSuperuser as_superuser;
    call([&] { DirectFunctionCall2(setval_oid, ObjectIdGetDatum(oid_), Int64GetDatum(last)); });
}

int64_t Sequence::last_drawn() const {
    const AsSuperuser as_superuser;
    return call([&] {
        // DirectFunctionCall would refuse the NULL of an unused sequence.
        LOCAL_FCINFO(arguments, 1);
        InitFunctionCallInfoData(*arguments, nullptr, 1, InvalidOid, nullptr, nullptr);
        arguments->args[0] = {ObjectIdGetDatum(oid_), false};
        const Datum last = pg_sequence_last_value(arguments);
        return arguments->isnull ? 0 : DatumGetInt64(last);
    });
}

XLogRecPtr Sequence::last_change() const {
    return call([&] {
        Relation relation = relation_open(oid_, AccessShareLock);
        const Buffer buffer = ReadBuffer(relation, 0);
        LockBuffer(buffer, BUFFER_LOCK_SHARE);
        const XLogRecPtr position = BufferGetLSNAtomic(buffer);
        UnlockReleaseBuffer(buffer);
        relation_close(relation, NoLock);
        return position;
    });
}

void make_drawn_numbers_durable() {
    call([] {
        XLogFlush(XactLastRecEnd);
        ForceSyncCommit();
    });
}

}  // namespace tagging::pg
