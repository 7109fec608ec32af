#include "pg/function.h"

#include <algorithm>

extern "C" {
#include <access/htup_details.h>
#include <catalog/pg_collation_d.h>
#include <funcapi.h>
#include <utils/fmgrprotos.h>
#include <utils/tuplestore.h>
}

namespace tagging::pg {
namespace {

// A row in the two arrays that the server wants.
struct SplitRow {
    static constexpr size_t kMaxColumns = 24;

    SplitRow(std::span<const NullableDatum> row, TupleDesc description) {
        if (row.size() != static_cast<size_t>(description->natts) || row.size() > kMaxColumns) {
            throw Error(sqlstate::kInternal, "function is declared with other columns than it returns");
        }
        for (size_t column = 0; column < row.size(); ++column) {
            values[column] = row[column].value;
            nulls[column] = row[column].isnull;
        }
    }

    Datum values[kMaxColumns];
    bool nulls[kMaxColumns];
};

}  // namespace

Rows::Rows(FunctionCallInfo fcinfo) : result_(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)) {
    // The executor has already worked out the row type, which is slow to do again.
    const bool described =
        result_ != nullptr && IsA(result_, ReturnSetInfo) && result_->expectedDesc != nullptr;
    call([&] { InitMaterializedSRF(fcinfo, described ? MAT_SRF_USE_EXPECTED_DESC : 0); });
}

void Rows::put(std::span<const NullableDatum> row) {
    SplitRow split(row, result_->setDesc);
    call([&] { tuplestore_putvalues(result_->setResult, result_->setDesc, split.values, split.nulls); });
}

Datum Rows::finish() {
    scratch_.close();
    return 0;
}

Datum record_datum(FunctionCallInfo fcinfo, std::span<const NullableDatum> row) {
    TupleDesc description = nullptr;
    if (call([&] { return get_call_result_type(fcinfo, nullptr, &description); }) != TYPEFUNC_COMPOSITE) {
        throw Error(sqlstate::kInternal, "function is not declared to return a row");
    }
    SplitRow split(row, description);
    return call([&] {
        return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(description), split.values, split.nulls));
    });
}

NullableDatum call_function(Oid function, std::span<const NullableDatum> arguments) {
    return call([&] {
        FmgrInfo info;
        fmgr_info(function, &info);
        if (info.fn_strict && std::ranges::any_of(arguments, &NullableDatum::isnull)) {
            return NullableDatum{0, true};
        }
        LOCAL_FCINFO(fcinfo, FUNC_MAX_ARGS);
        InitFunctionCallInfoData(*fcinfo, &info, static_cast<short>(arguments.size()), DEFAULT_COLLATION_OID,
                                 nullptr, nullptr);
        std::ranges::copy(arguments, fcinfo->args);
        const Datum value = FunctionCallInvoke(fcinfo);
        return NullableDatum{value, fcinfo->isnull};
    });
}

Raw jsonb_of(const std::string& json) {
    return {call([&] { return DirectFunctionCall1(jsonb_in, CStringGetDatum(json.c_str())); })};
}

}  // namespace tagging::pg
