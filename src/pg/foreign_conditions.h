// The conditions of a query that a scan of a foreign table can use.
#pragma once

#include "pg/foreign_table.h"

extern "C" {
#include <nodes/pathnodes.h>
}

namespace tagging::pg {

// The comparisons have the numbers of a b-tree's strategies.
enum class ColumnTest : uint8_t { Less = 1, AtMost, Equal, AtLeast, Greater, AnyOf, IsNull, IsNotNull };

struct ColumnCondition {
    int column;  // from 0
    ColumnTest test;
    Expr* value;  // of the same value for all the table's rows
    RestrictInfo* clause = nullptr;
    bool is_shared = false;  // it is another scan's, and the column is the key that joins them
};

// These three are for use within pg::call. Their lists hold ColumnConditions.

// From 0, or -1 if the expression is not a column of that relation.
int column_in(const void* expression, const RelOptInfo& relation);

List* conditions_among(PlannerInfo* root, const RelOptInfo& relation, const ForeignTable& table,
                       const List* clauses);

// The Shared conditions of another relation, if the query joins the two on their parts and keys.
List* conditions_shared_by(PlannerInfo* root, const RelOptInfo& relation, const ForeignTable& table,
                           const RelOptInfo& other, const ForeignTable& others_table);

// True if an expression has one value for the whole query.
bool is_fixed(const Expr* value);

// From 0, or -1.
int column_with(const ForeignTable& table, Lookup lookup);

void narrow_request(ScanRequest& request, const ForeignTable& table, const ColumnCondition& condition,
                    NullableDatum value);

// The items of a server's list of pointers.
template <typename Item>
class ItemsOf {
  public:
    explicit ItemsOf(const List* list) : list_(list) {}

    struct Iterator {
        const List* list;
        int place;

        Item* operator*() const { return static_cast<Item*>(list_nth(list, place)); }
        void operator++() { ++place; }
        bool operator==(const Iterator&) const = default;
    };
    [[nodiscard]] Iterator begin() const { return {list_, 0}; }
    [[nodiscard]] Iterator end() const { return {list_, list_length(list_)}; }

  private:
    const List* list_;
};

}  // namespace tagging::pg
