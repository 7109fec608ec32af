// What the planner's and the executor's sides of the foreign data wrapper have in common.
#pragma once

#include "pg/foreign_conditions.h"

extern "C" {
#include <foreign/fdwapi.h>
}

namespace tagging::pg {

// Throws 55000 unless the relation is one of the wrapper's tables, as it was made.
const ForeignTable& foreign_table_in(Relation relation);

// A plan's private list has these integers, and then kIntegersPerCondition for each of its expressions: the
// column, the test, and whether it is shared.
enum PlanInteger : uint8_t { kByTime, kBackward, kNullsFirst, kIsOrdered, kNeededColumns, kFirstCondition };
inline constexpr int kIntegersPerCondition = 3;

// The executor hashes only a constant array, and would go through any other for each row.
inline bool is_left_to_scan(const ColumnCondition& condition) {
    return condition.test == ColumnTest::AnyOf && !condition.is_shared && !IsA(condition.value, Const);
}

void set_planner_callbacks(FdwRoutine& routine);

// Makes a callback for the server of a function that may throw.
template <auto kFunction>
inline constexpr auto kEntered = nullptr;
template <typename Result, typename... Arguments, Result (*kFunction)(Arguments...)>
inline constexpr auto kEntered<kFunction> = +[](Arguments... arguments) {
    return enter([&] { return kFunction(arguments...); });
};

}  // namespace tagging::pg
