#include "pg/purge.h"

#include "pg/relation.h"

extern "C" {
#include <catalog/pg_authid_d.h>
#include <executor/spi.h>
#include <utils/guc.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {
namespace {

// An error leaves it to the abort to restore the user and the settings.
template <typename Body>
void run_as_owner(Body body) {
    call([&] {
        Oid user = InvalidOid;
        int context = 0;
        GetUserIdAndSecContext(&user, &context);
        SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID,
                               context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
        const int settings = NewGUCNestLevel();
        set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                          true, 0, false);
        SPI_connect();
        body();
        SPI_finish();
        AtEOXact_GUC(true, settings);
        SetUserIdAndSecContext(user, context);
    });
}

void check_result(int result) {
    if (result < 0) {
        elog(ERROR, "could not purge rows: %s", SPI_result_code_string(result));
    }
}

}  // namespace

void purge_rows(std::initializer_list<ColumnValue> values) {
    std::string tables = concat("SELECT oid::regclass FROM pg_class WHERE relkind = 'r' AND relnamespace = '",
                                kInternalSchema, "'::regnamespace");
    std::string conditions;
    std::vector<Oid> types;
    std::vector<Datum> datums;
    for (const ColumnValue& one : values) {
        tables +=
            concat(" AND oid IN (SELECT attrelid FROM pg_attribute WHERE attname = '", one.column, "')");
        types.push_back(std::holds_alternative<int32_t>(one.value) ? INT4OID : TEXTOID);
        datums.push_back(std::visit([](auto value) { return to_datum(value).value; }, one.value));
        conditions += concat(conditions.empty() ? "" : " AND ", one.column, " = $", types.size());
    }
    run_as_owner([&] {
        check_result(SPI_execute(tables.c_str(), true, 0));
        const SPITupleTable* found = SPI_tuptable;
        for (uint64 row = 0; row < found->numvals; ++row) {
            const char* statement =
                psprintf("DELETE FROM %s WHERE %s", SPI_getvalue(found->vals[row], found->tupdesc, 1),
                         conditions.c_str());
            SPIPlanPtr plan = SPI_prepare(statement, static_cast<int>(types.size()), types.data());
            check_result(SPI_execute_snapshot(plan, datums.data(), nullptr, GetLatestSnapshot(),
                                              InvalidSnapshot, false, true, 0));
        }
    });
}

}  // namespace tagging::pg
