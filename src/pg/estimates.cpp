#include "pg/estimates.h"

extern "C" {
#include <nodes/supportnodes.h>
#include <optimizer/optimizer.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {

Datum estimate_rows(FunctionCallInfo fcinfo, double (*estimate)(PlannedCall& call)) {
    auto* request = reinterpret_cast<SupportRequestRows*>(PG_GETARG_POINTER(0));
    if (!IsA(request, SupportRequestRows) || request->root == nullptr || !IsA(request->node, FuncExpr) ||
        !ActiveSnapshotSet()) {
        PG_RETURN_POINTER(nullptr);
    }
    const List* given = reinterpret_cast<const FuncExpr*>(request->node)->args;
    uint64_t known = 0;
    FunctionCallInfo arguments = call([&] {
        auto* values = static_cast<FunctionCallInfo>(palloc0(SizeForFunctionCallInfo(list_length(given))));
        values->nargs = static_cast<int16_t>(list_length(given));
        for (int i = 0; i < values->nargs; ++i) {
            const Node* value =
                estimate_expression_value(request->root, static_cast<Node*>(list_nth(given, i)));
            const auto* constant = IsA(value, Const) ? reinterpret_cast<const Const*>(value) : nullptr;
            values->args[i] = constant != nullptr ? NullableDatum{constant->constvalue, constant->constisnull}
                                                  : NullableDatum{0, true};
            known |= constant != nullptr ? uint64_t{1} << i : 0;
        }
        return values;
    });
    PlannedCall planned(arguments, known);
    request->rows = clamp_row_est(estimate(planned));
    PG_RETURN_POINTER(request);
}

}  // namespace tagging::pg
