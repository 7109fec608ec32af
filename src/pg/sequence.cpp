#include "pg/sequence.h"

extern "C" {
#include <access/xact.h>
#include <access/xlog.h>
#include <catalog/pg_authid_d.h>
#include <commands/sequence.h>
#include <utils/fmgrprotos.h>
}

namespace tagging::pg {

int64_t Sequence::next() const {
    return call([&] { return nextval_internal(oid_, false); });
}

int64_t Sequence::last_drawn() const {
    return call([&] {
        LOCAL_FCINFO(fcinfo, 1);
        InitFunctionCallInfoData(*fcinfo, nullptr, 1, InvalidOid, nullptr, nullptr);
        fcinfo->args[0] = {ObjectIdGetDatum(oid_), false};
        Oid user = InvalidOid;
        int context = 0;
        GetUserIdAndSecContext(&user, &context);
        SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, context | SECURITY_LOCAL_USERID_CHANGE);
        const Datum last = pg_sequence_last_value(fcinfo);
        SetUserIdAndSecContext(user, context);
        return fcinfo->isnull ? int64{0} : DatumGetInt64(last);
    });
}

void make_drawn_numbers_durable() {
    call([] {
        XLogFlush(XactLastRecEnd);
        ForceSyncCommit();
    });
}

}  // namespace tagging::pg
