// Sizes, statistics, paths and plans for our foreign tables.
//
// Only estimate_size runs code that can throw. The rest owns nothing, and is called as the server's own is.
#include <cmath>

#include "pg/compat_planner.h"
#include "pg/foreign_plan.h"

extern "C" {
#include <access/htup_details.h>
#include <access/sysattr.h>
#include <access/table.h>
#include <catalog/pg_statistic.h>
#include <optimizer/cost.h>
#include <optimizer/optimizer.h>
#include <optimizer/paths.h>
#include <optimizer/planmain.h>
#include <optimizer/restrictinfo.h>
#include <utils/rel.h>
#include <utils/selfuncs.h>
#include <utils/typcache.h>
}

namespace tagging::pg {
namespace {

// In units of cpu_tuple_cost.
constexpr double kCostOfPart = 100;
constexpr double kCostOfList = 300;
constexpr double kCostOfNextRecord = 5;
constexpr double kCostOfFarRecord = 20;
constexpr double kCostOfTime = 0.3;
constexpr double kCostOfRow = 1.5;

// An ordered scan has all its parts open at once.
constexpr double kMostOrderedParts = 1000;

struct PlannedTable {
    const ForeignTable* table;
    TableEstimate estimate;
    List* shared;   // conditions
    List* unknown;  // those of the table's own conditions whose values are not in the estimate
};

PlannedTable& planned(const RelOptInfo& relation) {
    return *static_cast<PlannedTable*>(relation.fdw_private);
}

void estimate_size(PlannerInfo* root, RelOptInfo* relation, Oid id);

bool is_ours(const RelOptInfo* relation) {
    return relation != nullptr && relation->fdwroutine != nullptr &&
           relation->fdwroutine->GetForeignRelSize == kEntered<estimate_size>;
}

const ForeignTable& table_with_id(Oid id) {
    Relation open = call([&] { return table_open(id, NoLock); });
    const ForeignTable& table = foreign_table_in(open);
    call([&] { table_close(open, NoLock); });
    return table;
}

double share_passing(PlannerInfo* root, const RelOptInfo& relation, List* clauses) {
    return clauselist_selectivity(root, clauses, static_cast<int>(relation.relid), JOIN_INNER, nullptr);
}

void estimate_size(PlannerInfo* root, RelOptInfo* relation, Oid id) {
    const ForeignTable& table = table_with_id(id);
    PlannedTable& plan = *call([&] {
        return new (palloc(sizeof(PlannedTable))) PlannedTable{&table, {}, NIL, NIL};
    });
    for (int number = 1; number < root->simple_rel_array_size; ++number) {
        if (const RelOptInfo* other = root->simple_rel_array[number]; other != relation && is_ours(other)) {
            const ForeignTable& others = table_with_id(root->simple_rte_array[number]->relid);
            call([&] {
                plan.shared =
                    list_concat(plan.shared, conditions_shared_by(root, *relation, table, *other, others));
            });
        }
    }

    ScanRequest request;
    List* unestimated = call([&] { return list_copy(relation->baserestrictinfo); });
    const List* conditions = call([&] {
        return list_concat(conditions_among(root, *relation, table, relation->baserestrictinfo), plan.shared);
    });
    for (ColumnCondition* condition : ItemsOf<ColumnCondition>(conditions)) {
        const auto* value = reinterpret_cast<Const*>(
            call([&] { return estimate_expression_value(root, reinterpret_cast<Node*>(condition->value)); }));
        if (IsA(value, Const)) {
            narrow_request(request, table, *condition, {value->constvalue, value->constisnull});
            call([&] { unestimated = list_delete_ptr(unestimated, condition->clause); });
        } else if (!condition->is_shared) {
            call([&] { plan.unknown = lappend(plan.unknown, condition); });
        }
    }
    plan.estimate = table.estimate(request);
    relation->fdw_private = &plan;
    relation->tuples = clamp_row_est(plan.estimate.rows);
    relation->rows =
        clamp_row_est(plan.estimate.rows * call([&] { return share_passing(root, *relation, unestimated); }));
    // The estimate counts only what this role may read.
    root->glob->dependsOnRole = true;
}

get_relation_stats_hook_type earlier_statistics_hook = nullptr;

// A stored statistic would describe every tenant, to every role.
bool give_statistics(PlannerInfo* root, RangeTblEntry* entry, AttrNumber column, VariableStatData* result) {
    double distinct = 0;
    for (int number = 1; number < root->simple_rel_array_size && column > 0; ++number) {
        const RelOptInfo* relation = root->simple_rel_array[number];
        if (root->simple_rte_array[number] == entry && is_ours(relation) &&
            relation->fdw_private != nullptr) {
            const PlannedTable& plan = planned(*relation);
            distinct = plan.estimate.distinct[plan.table->columns[column - 1].role];
        }
    }
    if (distinct == 0) {
        return earlier_statistics_hook != nullptr && earlier_statistics_hook(root, entry, column, result);
    }
    std::array<Datum, Natts_pg_statistic> values = {};
    std::array<bool, Natts_pg_statistic> nulls = {};
    std::fill(nulls.begin() + Anum_pg_statistic_stanumbers1 - 1, nulls.end(), true);
    values[Anum_pg_statistic_stadistinct - 1] = Float4GetDatum(static_cast<float>(clamp_row_est(distinct)));
    Relation catalog = table_open(StatisticRelationId, AccessShareLock);
    result->statsTuple = heap_form_tuple(RelationGetDescr(catalog), values.data(), nulls.data());
    result->freefunc = heap_freetuple;
    table_close(catalog, AccessShareLock);
    return true;
}

// The work of one scan, with the values of a join's clauses if it has any.
struct ScanWork {
    double rows = 0;
    double parts = 0;
    double all_records = 0;
    double records = 0;
    double times = 0;
    bool has_key = false;
    bool has_list = false;
    bool has_range = false;
};

ScanWork work_of(PlannerInfo* root, const RelOptInfo& relation, List* join_clauses) {
    const auto& [table, estimate, shared, unknown] = planned(relation);
    ScanWork work{.has_list = shared != NIL};
    List* joined = conditions_among(root, relation, *table, join_clauses);
    for (const ColumnCondition* condition : ItemsOf<ColumnCondition>(
             list_concat(conditions_among(root, relation, *table, relation.baserestrictinfo), joined))) {
        const Lookup lookup =
            condition->test <= ColumnTest::AnyOf ? table->columns[condition->column].lookup : Lookup::None;
        work.has_key = work.has_key || lookup == Lookup::Key;
        work.has_list = work.has_list || lookup == Lookup::List || lookup == Lookup::Shared;
        work.has_range = work.has_range || lookup == Lookup::Time;
    }
    const auto share_by = [&, table = table, unknown = unknown](std::initializer_list<Lookup> lookups) {
        List* clauses = NIL;
        for (const ColumnCondition* condition : ItemsOf<ColumnCondition>(list_concat_copy(unknown, joined))) {
            if (std::ranges::count(lookups, table->columns[condition->column].lookup) > 0) {
                clauses = lappend(clauses, condition->clause);
            }
        }
        return share_passing(root, relation, clauses);
    };
    const double of_parts = share_by({Lookup::Part});
    const double of_lists = share_by({Lookup::List, Lookup::Shared, Lookup::Number});
    work.rows = clamp_row_est(relation.rows * share_passing(root, relation, join_clauses));
    work.parts = std::max(1.0, estimate.parts * of_parts);
    work.all_records = std::max(1.0, estimate.all_records * of_parts);
    work.records = of_parts * share_by({Lookup::Key}) *
                   std::min(estimate.records, std::max(estimate.records, estimate.rows) * of_lists);
    work.times = estimate.times * of_parts * share_by({Lookup::Time});
    return work;
}

// The order that the query wants, if it starts with the Time column.
PathKey* wanted_order(PlannerInfo* root, const RelOptInfo& relation) {
    const int time = column_with(*planned(relation).table, Lookup::Time);
    auto* first =
        root->query_pathkeys != NIL ? static_cast<PathKey*>(list_nth(root->query_pathkeys, 0)) : nullptr;
    if (time < 0 || first == nullptr ||
        first->pk_opfamily != lookup_type_cache(TIMESTAMPTZOID, TYPECACHE_BTREE_OPFAMILY)->btree_opf) {
        return nullptr;
    }
    for (const EquivalenceMember* member : ItemsOf<EquivalenceMember>(first->pk_eclass->ec_members)) {
        if (column_in(member->em_expr, relation) == time) {
            return first;
        }
    }
    return nullptr;
}

void add_scan_paths(PlannerInfo* root, RelOptInfo* relation, Relids outer) {
    const ParamPathInfo* join = get_baserel_parampathinfo(root, relation, outer);
    const ScanWork work = work_of(root, *relation, join != nullptr ? join->ppi_clauses : NIL);
    const Cost part = cpu_tuple_cost * (kCostOfPart + (work.has_list && !work.has_key ? kCostOfList : 0));
    const auto make_path = [&](bool by_time, PathKey* order, double records, double record_cost,
                               double processes) {
        const Cost startup = relation->baserestrictcost.startup + part * (order != nullptr ? work.parts : 1);
        const Cost reading =
            cpu_tuple_cost * (records * record_cost + (by_time ? work.times * kCostOfTime : 0));
        const Cost rows = std::max(work.rows, records) *
                              (cpu_tuple_cost * kCostOfRow + relation->baserestrictcost.per_tuple) +
                          work.rows * relation->reltarget->cost.per_tuple;
        List* walk = NIL;
        for (const bool flag : {by_time, order != nullptr && is_descending(*order),
                                order != nullptr && order->pk_nulls_first, order != nullptr}) {
            walk = lappend_int(walk, flag ? 1 : 0);
        }
        return foreign_scan_path(
            root, relation, clamp_row_est(work.rows / processes), startup,
            relation->baserestrictcost.startup + part * work.parts + (reading + rows) / processes,
            order != nullptr ? lappend(NIL, order) : NIL, outer, walk);
    };

    const double record_cost = work.records * 4 > work.all_records ? kCostOfNextRecord : kCostOfFarRecord;
    add_path(relation, make_path(false, nullptr, work.records, record_cost, 1));
    if (work.has_key) {
        return;
    }
    const double timed_records = work.times * work.records / work.all_records;
    if (work.has_range) {
        add_path(relation, make_path(true, nullptr, timed_records, kCostOfFarRecord, 1));
    }
    if (outer != nullptr) {
        return;
    }
    if (PathKey* order = work.parts <= kMostOrderedParts ? wanted_order(root, *relation) : nullptr) {
        add_path(relation, make_path(true, order, timed_records, kCostOfFarRecord, 1));
    }
    constexpr double kRecordsPerPage = 20;
    constexpr double kLeadersLossPerWorker = 0.3;
    const int workers = compute_parallel_worker(relation, work.records / kRecordsPerPage, -1,
                                                max_parallel_workers_per_gather);
    if (relation->consider_parallel && workers > 0) {
        const double leader =
            parallel_leader_participation ? std::max(0.0, 1 - kLeadersLossPerWorker * workers) : 0;
        Path* path = make_path(false, nullptr, work.records, record_cost, workers + leader);
        path->parallel_aware = true;
        path->parallel_workers = workers;
        add_partial_path(relation, path);
    }
}

// The clauses of joins that could supply a value to look up.
List* join_clauses_of(PlannerInfo* root, RelOptInfo* relation) {
    List* clauses = NIL;
    for (RestrictInfo* clause : ItemsOf<RestrictInfo>(relation->joininfo)) {
        if (join_clause_is_movable_to(clause, relation)) {
            clauses = lappend(clauses, clause);
        }
    }
    // The server gives the equalities of one class at a time.
    struct Search {
        List* seen;
        EquivalenceClass* current;
    };
    const auto is_next = [](PlannerInfo*, RelOptInfo* own, EquivalenceClass* equals,
                            EquivalenceMember* member, void* state) {
        Search& search = *static_cast<Search*>(state);
        if (column_in(member->em_expr, *own) < 0 || list_member_ptr(search.seen, equals)) {
            return false;
        }
        search.current = search.current != nullptr ? search.current : equals;
        return search.current == equals;
    };
    for (Search search{NIL, nullptr}; relation->has_eclass_joins;
         search = {lappend(search.seen, search.current), nullptr}) {
        clauses = list_concat(clauses, generate_implied_equalities_for_column(
                                           root, relation, is_next, &search, relation->lateral_referencers));
        if (search.current == nullptr) {
            break;
        }
    }
    return clauses;
}

void add_all_paths(PlannerInfo* root, RelOptInfo* relation, Oid /*id*/) {
    constexpr int kMostOuterSets = 16;
    List* outer_sets = lappend(NIL, relation->lateral_relids);
    for (const ColumnCondition* condition : ItemsOf<ColumnCondition>(
             conditions_among(root, *relation, *planned(*relation).table, join_clauses_of(root, relation)))) {
        // The part may come from one relation and the key from another.
        for (const Bitmapset* earlier : ItemsOf<Bitmapset>(list_copy_head(outer_sets, kMostOuterSets))) {
            Relids outer = bms_del_member(bms_union(earlier, condition->clause->clause_relids),
                                          static_cast<int>(relation->relid));
            bool is_new = !bms_is_empty(outer);
            for (const Bitmapset* known : ItemsOf<Bitmapset>(outer_sets)) {
                is_new = is_new && !bms_equal(known, outer);
            }
            outer_sets = is_new ? lappend(outer_sets, outer) : outer_sets;
        }
    }
    for (Bitmapset* outer : ItemsOf<Bitmapset>(outer_sets)) {
        add_scan_paths(root, relation, outer);
    }
}

// A bit for each column, from the first.
int columns_needed(const RelOptInfo& relation, List* tests) {
    Bitmapset* used = nullptr;
    pull_varattnos(reinterpret_cast<Node*>(relation.reltarget->exprs), relation.relid, &used);
    pull_varattnos(reinterpret_cast<Node*>(tests), relation.relid, &used);
    const auto is_used = [&](int attribute) {
        return bms_is_member(attribute - FirstLowInvalidHeapAttributeNumber, used);
    };
    int needed = 0;
    for (int column = 0; column < relation.max_attr; ++column) {
        needed |= is_used(column + 1) || is_used(InvalidAttrNumber) ? 1 << column : 0;
    }
    return needed;
}

ForeignScan* make_scan_plan(PlannerInfo* root, RelOptInfo* relation, Oid /*id*/, ForeignPath* path,
                            List* targets, List* clauses, Plan* outer) {
    const PlannedTable& plan = planned(*relation);
    List* tests = extract_actual_clauses(clauses, false);
    List* integers = lappend_int(list_copy(path->fdw_private), columns_needed(*relation, tests));
    List* values = NIL;
    List* own_tests = NIL;
    for (const ColumnCondition* condition : ItemsOf<ColumnCondition>(
             list_concat(conditions_among(root, *relation, *plan.table, clauses), plan.shared))) {
        for (const int integer :
             {condition->column, static_cast<int>(condition->test), condition->is_shared ? 1 : 0}) {
            integers = lappend_int(integers, integer);
        }
        values = lappend(values, copyObjectImpl(condition->value));
        if (is_left_to_scan(*condition)) {
            own_tests = lappend(own_tests, condition->clause->clause);
        }
    }
    return make_foreignscan(targets, list_difference_ptr(tests, own_tests), relation->relid, values, integers,
                            NIL, own_tests, outer);
}

}  // namespace

void set_planner_callbacks(FdwRoutine& routine) {
    [[maybe_unused]] static const bool hooked =
        (earlier_statistics_hook = std::exchange(get_relation_stats_hook, give_statistics), true);
    routine.GetForeignRelSize = kEntered<estimate_size>;
    routine.GetForeignPaths = add_all_paths;
    routine.GetForeignPlan = make_scan_plan;
    routine.IsForeignScanParallelSafe = [](PlannerInfo*, RelOptInfo*, RangeTblEntry*) { return true; };
}

}  // namespace tagging::pg
