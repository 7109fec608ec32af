#include "pg/conditions.h"

extern "C" {
#include <catalog/pg_operator_d.h>
#include <catalog/pg_type_d.h>
#include <funcapi.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/pathnodes.h>
#include <optimizer/optimizer.h>
#include <parser/parsetree.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

// All of this runs within one pg::call, and so owns nothing.

namespace tagging::pg {
namespace {

struct ScannedColumn {
    const Query* query;
    const char* name;
};

Node* operand(const List* operands, int position) {
    return static_cast<Node*>(list_nth(operands, position));
}

bool is_column(const Node* node, ScannedColumn column) {
    if (IsA(node, CollateExpr)) {
        node = reinterpret_cast<const Node*>(reinterpret_cast<const CollateExpr*>(node)->arg);
    }
    if (!IsA(node, Var)) {
        return false;
    }
    const auto* var = reinterpret_cast<const Var*>(node);
    return var->varlevelsup == 0 && var->varattno > 0 &&
           strcmp(get_rte_attribute_name(rt_fetch(var->varno, column.query->rtable), var->varattno),
                  column.name) == 0;
}

bool is_same_for_all_rows(Node* node) {
    return !contain_var_clause(node) && !contain_volatile_functions(node);
}

bool compares_bytes(Oid comparison, Oid collation) {
    return comparison == TextEqualOperator && OidIsValid(collation) &&
           get_collation_isdeterministic(collation);
}

Node* array_of(Node* element) {
    ArrayExpr* array = makeNode(ArrayExpr);
    array->array_typeid = TEXTARRAYOID;
    array->element_typeid = TEXTOID;
    array->array_collid = exprCollation(element);
    array->elements = lappend(NIL, element);
    array->location = -1;
    return reinterpret_cast<Node*>(array);
}

// The array of values that a condition allows the column, or null.
Node* values_allowed_by(Node* condition, ScannedColumn column) {
    if (is_andclause(condition)) {
        const List* parts = reinterpret_cast<BoolExpr*>(condition)->args;
        for (int next = 0; next < list_length(parts); ++next) {
            if (Node* values = values_allowed_by(operand(parts, next), column)) {
                return values;
            }
        }
    } else if (is_opclause(condition)) {
        const auto* equality = reinterpret_cast<OpExpr*>(condition);
        for (int side = 0; side < 2 && compares_bytes(equality->opno, equality->inputcollid); ++side) {
            Node* value = operand(equality->args, 1 - side);
            if (is_column(operand(equality->args, side), column) && is_same_for_all_rows(value)) {
                return array_of(value);
            }
        }
    } else if (condition != nullptr && IsA(condition, ScalarArrayOpExpr)) {
        const auto* any = reinterpret_cast<ScalarArrayOpExpr*>(condition);
        if (any->useOr && compares_bytes(any->opno, any->inputcollid) &&
            is_column(operand(any->args, 0), column) && is_same_for_all_rows(operand(any->args, 1))) {
            return operand(any->args, 1);
        }
    }
    return nullptr;
}

}  // namespace

Node* pass_conditions_as_arguments(const SupportRequestSimplify& request) {
    return call([&]() -> Node* {
        const Query* query = request.root != nullptr ? request.root->parse : nullptr;
        if (query == nullptr || query->jointree == nullptr) {
            return nullptr;
        }
        Oid* types = nullptr;
        char** names = nullptr;
        char* modes = nullptr;
        HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(request.fcall->funcid));
        get_func_arg_info(function, &types, &names, &modes);
        ReleaseSysCache(function);

        auto* rewritten = static_cast<FuncExpr*>(copyObjectImpl(request.fcall));
        bool changed = false;
        for (int position = 0; position < list_length(rewritten->args); ++position) {
            const Node* given = operand(rewritten->args, position);
            if (types[position] == TEXTARRAYOID && IsA(given, Const) &&
                reinterpret_cast<const Const*>(given)->constisnull) {
                if (const Node* values =
                        values_allowed_by(query->jointree->quals, {query, names[position]})) {
                    list_nth_cell(rewritten->args, position)->ptr_value = copyObjectImpl(values);
                    changed = true;
                }
            }
        }
        return changed ? reinterpret_cast<Node*>(rewritten) : nullptr;
    });
}

}  // namespace tagging::pg
