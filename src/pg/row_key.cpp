#include "pg/row_key.h"

#include "core/base/json.h"
#include "pg/convert.h"

extern "C" {
#include <access/detoast.h>
#include <access/sysattr.h>
#include <access/table.h>
#include <access/tableam.h>
#include <utils/json.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {
namespace {

// In a form that does not depend on any setting.
const char* text_of_key_column(Oid type, Datum value) {
    if (type == TIMESTAMPTZOID) {
        const int offset = 0;
        return JsonEncodeDateTime(nullptr, value, type, &offset);
    }
    Oid output = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(type, &output, &is_varlena);
    return OidOutputFunctionCall(output, value);
}

}  // namespace

RowKey key_of_row(Oid table, ItemPointerData row) {
    JsonObject key;
    size_t bytes = 0;
    Scratch scratch;
    scratch.run([&] {
        call([&] {
            Relation relation = table_open(table, NoLock);
            TupleTableSlot* slot = table_slot_create(relation, nullptr);
            if (!table_tuple_fetch_row_version(relation, &row, SnapshotAny, slot)) {
                elog(ERROR, "could not find a row that was just written");
            }
            slot_getallattrs(slot);
            const Bitmapset* in_key = RelationGetIndexAttrBitmap(relation, INDEX_ATTR_BITMAP_PRIMARY_KEY);
            for (int i = 0; i < slot->tts_nvalid; ++i) {
                const auto* column = TupleDescAttr(slot->tts_tupleDescriptor, i);
                if (bms_is_member(column->attnum - FirstLowInvalidHeapAttributeNumber, in_key)) {
                    key.add(NameStr(column->attname),
                            text_of_key_column(column->atttypid, slot->tts_values[i]));
                }
                bytes += column->attlen == -1 && !slot->tts_isnull[i]
                             ? toast_raw_datum_size(slot->tts_values[i])
                             : 0;
            }
            ExecDropSingleTupleTableSlot(slot);
            table_close(relation, NoLock);
        });
    });
    scratch.close();
    return {key.text(), bytes};
}

}  // namespace tagging::pg
