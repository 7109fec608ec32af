#include "pg/foreign_conditions.h"

#include "core/base/sorting.h"

extern "C" {
#include <access/stratnum.h>
#include <catalog/pg_operator_d.h>
#include <catalog/pg_opfamily_d.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <optimizer/optimizer.h>
#include <utils/date.h>
#include <utils/lsyscache.h>
#include <utils/timestamp.h>
#include <utils/typcache.h>
}

namespace tagging::pg {
namespace {

bool holds_ranges(const ForeignColumn& column) {
    return column.lookup == Lookup::Number || column.lookup == Lookup::Time;
}

bool is_bytewise(Oid collation) {
    return OidIsValid(collation) && get_collation_isdeterministic(collation);
}

// The comparison that an operator makes of a column on its left, as a b-tree's strategy; or 0.
int strategy_of(Oid comparison, Oid collation, const ForeignColumn& column) {
    if (holds_ranges(column)) {
        return get_op_opfamily_strategy(comparison,
                                        lookup_type_cache(column.type, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
    }
    return comparison == TextEqualOperator && is_bytewise(collation) ? BTEqualStrategyNumber : 0;
}

std::optional<ColumnCondition> condition_in(PlannerInfo* root, const RelOptInfo& relation,
                                            const ForeignTable& table, Expr* clause) {
    const auto usable_column = [&](const void* expression) {
        const int column = column_in(expression, relation);
        return column >= 0 && table.columns[column].lookup != Lookup::None ? column : -1;
    };
    const auto compare = [&](const void* left, Oid comparison, Oid collation, void* right) {
        const int column = usable_column(left);
        const int strategy = column >= 0 ? strategy_of(comparison, collation, table.columns[column]) : 0;
        auto* value = static_cast<Node*>(right);
        return strategy != 0 && !contain_volatile_functions(value) &&
                       !bms_is_member(static_cast<int>(relation.relid), pull_varnos(root, value))
                   ? std::optional(ColumnCondition{column, static_cast<ColumnTest>(strategy),
                                                   static_cast<Expr*>(right)})
                   : std::nullopt;
    };
    if (const auto* test = reinterpret_cast<OpExpr*>(clause);
        IsA(clause, OpExpr) && list_length(test->args) == 2) {
        void* left = list_nth(test->args, 0);
        void* right = list_nth(test->args, 1);
        const auto condition = compare(left, test->opno, test->inputcollid, right);
        return condition ? condition : compare(right, get_commutator(test->opno), test->inputcollid, left);
    }
    if (const auto* any = reinterpret_cast<ScalarArrayOpExpr*>(clause);
        IsA(clause, ScalarArrayOpExpr) && any->useOr) {
        const auto each =
            compare(list_nth(any->args, 0), any->opno, any->inputcollid, list_nth(any->args, 1));
        if (each && !holds_ranges(table.columns[each->column])) {
            return ColumnCondition{each->column, ColumnTest::AnyOf, each->value};
        }
    }
    if (const auto* test = reinterpret_cast<NullTest*>(clause);
        IsA(clause, NullTest) && usable_column(test->arg) >= 0) {
        return ColumnCondition{usable_column(test->arg),
                               test->nulltesttype == IS_NULL ? ColumnTest::IsNull : ColumnTest::IsNotNull,
                               reinterpret_cast<Expr*>(makeBoolConst(true, false))};
    }
    return std::nullopt;
}

// A cast to char or citext leaves a column as it is, and changes only the operators.
bool equates_bytes(const EquivalenceClass& equals) {
    return list_member_oid(equals.ec_opfamilies, TEXT_BTREE_FAM_OID) && is_bytewise(equals.ec_collation);
}

bool has_member(const EquivalenceClass& equals, const RelOptInfo& relation, int column) {
    bool found = false;
    for (const EquivalenceMember* member : ItemsOf<EquivalenceMember>(equals.ec_members)) {
        found =
            found || (column >= 0 && !member->em_is_child && column_in(member->em_expr, relation) == column);
    }
    return found;
}

// A time or an integer of any type that compares with one. No value if it is out of range.
std::optional<int64_t> number_in(Datum value, Oid type) {
    int overflow = 0;
    const int64_t number = call([&] {
        return type == DATEOID ? date2timestamptz_opt_overflow(DatumGetDateADT(value), &overflow)
               : type == TIMESTAMPOID
                   ? timestamp2timestamptz_opt_overflow(DatumGetTimestamp(value), &overflow)
               : type == INT2OID ? DatumGetInt16(value)
               : type == INT4OID ? DatumGetInt32(value)
                                 : DatumGetInt64(value);
    });
    return overflow == 0 ? std::optional(number) : std::nullopt;
}

void narrow_range(Wanted& wanted, const ColumnCondition& condition, NullableDatum value) {
    using Limits = std::numeric_limits<int64_t>;
    wanted.has_range = true;
    if (value.isnull) {
        wanted.low = Limits::max();
        wanted.high = Limits::min();
        return;
    }
    const Oid type = call([&] { return getBaseType(exprType(reinterpret_cast<Node*>(condition.value))); });
    const std::optional<int64_t> number = number_in(value.value, type);
    if (number && condition.test >= ColumnTest::Equal) {
        const bool is_strict = condition.test == ColumnTest::Greater && *number < Limits::max();
        wanted.low = std::max(wanted.low, *number + (is_strict ? 1 : 0));
    }
    if (number && condition.test <= ColumnTest::Equal) {
        const bool is_strict = condition.test == ColumnTest::Less && *number > Limits::min();
        wanted.high = std::min(wanted.high, *number - (is_strict ? 1 : 0));
    }
}

Wanted::Texts texts_in(ColumnTest test, NullableDatum value) {
    Wanted::Texts texts;
    if (!value.isnull && test == ColumnTest::Equal) {
        texts.push_back(copy_of(value.value));
    } else if (!value.isnull) {
        for (const NullableDatum element : elements_of(value.value)) {
            if (!element.isnull) {
                texts.push_back(copy_of(element.value));
            }
        }
        sort_unique(texts);
    }
    return texts;
}

}  // namespace

int column_in(const void* expression, const RelOptInfo& relation) {
    while (IsA(expression, RelabelType)) {
        expression = static_cast<const RelabelType*>(expression)->arg;
    }
    const auto* column = static_cast<const Var*>(expression);
    return IsA(expression, Var) && static_cast<Index>(column->varno) == relation.relid &&
                   column->varlevelsup == 0 && column->varattno > 0
               ? column->varattno - 1
               : -1;
}

bool is_fixed(const Expr* value) {
    return IsA(value, Const) ||
           (IsA(value, Param) && reinterpret_cast<const Param*>(value)->paramkind == PARAM_EXTERN);
}

int column_with(const ForeignTable& table, Lookup lookup) {
    const auto found = std::ranges::find(table.columns, lookup, &ForeignColumn::lookup);
    return found != table.columns.end() ? static_cast<int>(found - table.columns.begin()) : -1;
}

List* conditions_among(PlannerInfo* root, const RelOptInfo& relation, const ForeignTable& table,
                       const List* clauses) {
    List* conditions = NIL;
    for (RestrictInfo* clause : ItemsOf<RestrictInfo>(clauses)) {
        if (auto condition = condition_in(root, relation, table, clause->clause)) {
            condition->clause = clause;
            conditions = lappend(conditions, new (palloc(sizeof *condition)) ColumnCondition(*condition));
        }
    }
    return conditions;
}

// The planner puts two columns in one class only if no row of the result can have them differ.
List* conditions_shared_by(PlannerInfo* root, const RelOptInfo& relation, const ForeignTable& table,
                           const RelOptInfo& other, const ForeignTable& others_table) {
    const auto is_joined_on = [&](Lookup lookup) {
        bool joined = false;
        for (const EquivalenceClass* equals : ItemsOf<EquivalenceClass>(root->eq_classes)) {
            joined = joined || ((lookup == Lookup::Part || !equals->ec_has_const) &&
                                has_member(*equals, relation, column_with(table, lookup)) &&
                                has_member(*equals, other, column_with(others_table, lookup)) &&
                                equates_bytes(*equals));
        }
        return joined;
    };
    List* shared = NIL;
    for (ColumnCondition* condition :
         ItemsOf<ColumnCondition>(conditions_among(root, other, others_table, other.baserestrictinfo))) {
        if (others_table.columns[condition->column].lookup == Lookup::Shared && is_fixed(condition->value) &&
            condition->test <= ColumnTest::AnyOf && is_joined_on(Lookup::Key) && is_joined_on(Lookup::Part)) {
            *condition = {column_with(table, Lookup::Key), condition->test, condition->value, nullptr, true};
            shared = lappend(shared, condition);
        }
    }
    return shared;
}

void narrow_request(ScanRequest& request, const ForeignTable& table, const ColumnCondition& condition,
                    NullableDatum value) {
    if (condition.is_shared) {
        request.shared.push_back(texts_in(condition.test, value));
        return;
    }
    const ForeignColumn& column = table.columns[condition.column];
    Wanted& wanted = request.wanted[column.role];
    (condition.test == ColumnTest::IsNull ? wanted.only_null : wanted.not_null) = true;
    if (condition.test > ColumnTest::AnyOf) {
        return;
    }
    if (holds_ranges(column)) {
        return narrow_range(wanted, condition, value);
    }
    Wanted::Texts texts = texts_in(condition.test, value);
    if (wanted.texts) {
        std::erase_if(
            texts, [&](const std::string& text) { return !std::ranges::binary_search(*wanted.texts, text); });
    }
    wanted.texts = std::move(texts);
}

}  // namespace tagging::pg
