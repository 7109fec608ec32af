// The executor's side of the foreign data wrapper.
#include <set>

#include "core/base/bytes.h"
#include "pg/catalog.h"
#include "pg/compat_planner.h"
#include "pg/foreign_plan.h"

extern "C" {
#include <executor/executor.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
}

namespace tagging::pg {
namespace {

std::span<const ForeignTable> served_tables;

// In the memory that the processes of a parallel scan share.
struct SharedScan {
    std::atomic<uint64_t> next_free_piece = 0;
    std::atomic<uint64_t> hash_of_parts = 0;
};

// A part, and its rows that have yet to be returned.
struct OpenPart {
    std::string name;
    std::unique_ptr<PartScan> scan;
    RowBatch rows;
    size_t next_row = 0;
    bool has_more = true;
};

class TableScan {
  public:
    explicit TableScan(ForeignScanState& node);

    TupleTableSlot* next();
    void rewind() { is_started_ = false; }
    void share(void* memory) { shared_ = static_cast<SharedScan*>(memory); }
    void explain(ExplainState* output) const;

  private:
    [[nodiscard]] int integer(int place) const { return list_nth_int(plan_.fdw_private, place); }
    [[nodiscard]] ColumnRole role_in(const ColumnCondition& condition) const {
        return table_.columns[condition.column].role;
    }

    template <typename Body>
    void under_snapshot(Body body);
    void start();
    void agree_on_parts();
    OpenPart& open(size_t place, const std::string& name);
    bool has_row(OpenPart& part);
    [[nodiscard]] bool passes_own_tests(const TupleTableSlot& row) const;
    OpenPart* next_in_turn();
    OpenPart* next_in_order();
    [[nodiscard]] bool comes_after(const OpenPart& left, const OpenPart& right) const;

    ForeignScanState& node_;
    const ForeignScan& plan_;
    const ForeignTable& table_;
    bool is_ordered_;
    std::vector<ColumnCondition> conditions_;
    List* values_;
    std::vector<int> tested_;   // columns
    std::vector<int> columns_;  // that are needed; the Time column is first in an ordered scan
    ColumnRoles varying_ = 0;   // whose conditions can have other values after a rescan
    Scratch scratch_;
    SharedScan* shared_ = nullptr;

    bool is_started_ = false;
    ScanRequest request_;
    WorkClaims claims_;
    std::optional<std::vector<std::string>> parts_;
    size_t parts_opened_ = 0;
    std::vector<std::unique_ptr<OpenPart>> open_;
    std::vector<OpenPart*> waiting_;  // a heap, in an ordered scan
    OpenPart* current_ = nullptr;
};

TableScan::TableScan(ForeignScanState& node)
    : node_(node),
      plan_(*reinterpret_cast<ForeignScan*>(node.ss.ps.plan)),
      table_(foreign_table_in(node.ss.ss_currentRelation)),
      is_ordered_(integer(kIsOrdered) != 0),
      values_(call([&] { return ExecInitExprList(plan_.fdw_exprs, &node.ss.ps); })) {
    request_.walk = {integer(kByTime) != 0, integer(kBackward) != 0, integer(kNullsFirst) != 0};
    int place = kFirstCondition;
    for (Expr* value : ItemsOf<Expr>(plan_.fdw_exprs)) {
        conditions_.push_back({integer(place), static_cast<ColumnTest>(integer(place + 1)), value, nullptr,
                               integer(place + 2) != 0});
        varying_ |= is_fixed(value) ? 0 : bits_for(role_in(conditions_.back()));
        if (is_left_to_scan(conditions_.back())) {
            tested_.push_back(conditions_.back().column);
        }
        place += kIntegersPerCondition;
    }
    for (int column = 0; column < std::ssize(table_.columns); ++column) {
        if (is_ordered_ && table_.columns[column].lookup == Lookup::Time) {
            columns_.insert(columns_.begin(), column);
        } else if ((integer(kNeededColumns) >> column & 1) != 0) {
            columns_.push_back(column);
        }
    }
    std::fill_n(node.ss.ss_ScanTupleSlot->tts_isnull, table_.columns.size(), true);
}

template <typename Body>
void TableScan::under_snapshot(Body body) {
    call([&] {
        CHECK_FOR_INTERRUPTS();
        PushActiveSnapshot(node_.ss.ps.state->es_snapshot);
    });
    scratch_.run(body);
    call([] { PopActiveSnapshot(); });
}

void TableScan::start() {
    const ColumnRoles outdated = parts_ ? varying_ : ~ColumnRoles{0};
    const auto is_outdated = [&](const ColumnCondition& condition) {
        return condition.is_shared ? !parts_ : (outdated & bits_for(role_in(condition))) != 0;
    };
    const ColumnRole part_role = table_.columns[column_with(table_, Lookup::Part)].role;
    const bool parts_may_change = (outdated & bits_for(part_role)) != 0;
    const std::optional<Wanted::Texts> earlier_parts =
        parts_may_change ? std::move(request_.wanted[part_role].texts) : std::nullopt;
    for (const ColumnCondition& condition : conditions_) {
        if (is_outdated(condition)) {
            request_.wanted[role_in(condition)] = {};
        }
    }
    auto next = conditions_.begin();
    for (ExprState* expression : ItemsOf<ExprState>(values_)) {
        if (const ColumnCondition& condition = *next++; is_outdated(condition)) {
            NullableDatum value{};
            call([&] { value.value = ExecEvalExpr(expression, node_.ss.ps.ps_ExprContext, &value.isnull); });
            narrow_request(request_, table_, condition, value);
        }
    }
    if (!parts_ || (parts_may_change && request_.wanted[part_role].texts != earlier_parts)) {
        under_snapshot([&] { parts_ = table_.parts(request_); });
    }
    request_.parts_at_once = is_ordered_ ? parts_->size() : 1;
    agree_on_parts();
    claims_ = WorkClaims(shared_ != nullptr ? &shared_->next_free_piece : nullptr);
    parts_opened_ = 0;
    waiting_.clear();
    current_ = nullptr;
    is_started_ = true;
}

// Rights follow no snapshot, so they can change between the start of one process and that of the next.
void TableScan::agree_on_parts() {
    if (shared_ == nullptr) {
        return;
    }
    std::string names;
    for (const std::string& part : *parts_) {
        names.append(part).push_back('\0');
    }
    const uint64_t hash = stable_hash(names) | 1;
    if (uint64_t first = 0; !shared_->hash_of_parts.compare_exchange_strong(first, hash) && first != hash) {
        throw Error(sqlstate::kSerializationFailure, "rights changed while a parallel scan was starting", {},
                    "Run the query again.");
    }
}

// A join scans the same part again and again, and the part's scan keeps what it has looked up.
OpenPart& TableScan::open(size_t place, const std::string& name) {
    if (place == open_.size()) {
        std::vector<ColumnRole> roles;
        for (const int column : columns_) {
            roles.push_back(table_.columns[column].role);
        }
        open_.push_back(std::make_unique<OpenPart>(OpenPart{{}, nullptr, RowBatch(std::move(roles))}));
    }
    OpenPart& part = *open_[place];
    if (!part.scan || part.name != name) {
        part.scan = table_.open(name);
        part.name = name;
    }
    part.scan->rewind();
    part.next_row = part.rows.size();
    part.has_more = true;
    return part;
}

bool TableScan::has_row(OpenPart& part) {
    while (part.next_row == part.rows.size() && part.has_more) {
        part.rows.clear();
        part.next_row = 0;
        under_snapshot([&] { part.has_more = part.scan->fill(request_, claims_, part.rows); });
    }
    return part.next_row < part.rows.size();
}

OpenPart* TableScan::next_in_turn() {
    while (current_ == nullptr || !has_row(*current_)) {
        if (parts_opened_ == parts_->size()) {
            return nullptr;
        }
        current_ = &open(0, (*parts_)[parts_opened_++]);
    }
    return current_;
}

bool TableScan::comes_after(const OpenPart& left, const OpenPart& right) const {
    const NullableDatum one = *left.rows.row(left.next_row);
    const NullableDatum other = *right.rows.row(right.next_row);
    if (one.isnull || other.isnull) {
        return one.isnull != other.isnull && one.isnull != request_.walk.nulls_first;
    }
    const auto order = DatumGetInt64(one.value) <=> DatumGetInt64(other.value);
    return request_.walk.backward ? order < 0 : order > 0;
}

OpenPart* TableScan::next_in_order() {
    const auto later = [this](const OpenPart* left, const OpenPart* right) {
        return comes_after(*left, *right);
    };
    const auto line_up = [&](OpenPart& part) {
        if (has_row(part)) {
            waiting_.push_back(&part);
            std::ranges::push_heap(waiting_, later);
        }
    };
    for (; parts_opened_ < parts_->size(); ++parts_opened_) {
        line_up(open(parts_opened_, (*parts_)[parts_opened_]));
    }
    if (current_ != nullptr) {
        line_up(*std::exchange(current_, nullptr));
    }
    if (!waiting_.empty()) {
        std::ranges::pop_heap(waiting_, later);
        current_ = waiting_.back();
        waiting_.pop_back();
    }
    return current_;
}

bool TableScan::passes_own_tests(const TupleTableSlot& row) const {
    return std::ranges::all_of(tested_, [&](int column) {
        return !row.tts_isnull[column] &&
               request_.wanted[table_.columns[column].role].allows(content_of(row.tts_values[column]));
    });
}

TupleTableSlot* TableScan::next() {
    TupleTableSlot* slot = ExecClearTuple(node_.ss.ss_ScanTupleSlot);
    if (!is_started_) {
        start();
    }
    while (OpenPart* part = is_ordered_ ? next_in_order() : next_in_turn()) {
        const NullableDatum* cell = part->rows.row(part->next_row++);
        for (const int column : columns_) {
            slot->tts_values[column] = cell->value;
            slot->tts_isnull[column] = cell++->isnull;
        }
        if (tested_.empty() || passes_own_tests(*slot)) {
            return ExecStoreVirtualTuple(slot);
        }
    }
    return slot;
}

void TableScan::explain(ExplainState* output) const {
    ScanRequest known;
    for (const ColumnCondition& condition : conditions_) {
        const auto* value = reinterpret_cast<const Const*>(condition.value);
        narrow_request(known, table_, condition,
                       IsA(value, Const) ? NullableDatum{value->constvalue, value->constisnull}
                                         : to_datum(std::nullopt));
    }
    std::set<std::string> names;
    for (const ColumnCondition& condition : conditions_) {
        const ForeignColumn& column = table_.columns[condition.column];
        const bool finds_records = column.finds_records != nullptr ? column.finds_records(known)
                                   : column.lookup == Lookup::Time ? request_.walk.by_time
                                                                   : column.lookup != Lookup::Test;
        if (finds_records && condition.test != ColumnTest::IsNotNull) {
            names.insert(condition.is_shared ? "a joined scan's condition" : column.name);
        }
    }
    std::string lookups;
    for (const std::string& name : names) {
        lookups.append(lookups.empty() ? "" : ", ").append(name);
    }
    call([&] {
        if (!lookups.empty()) {
            ExplainPropertyText("Found By", lookups.c_str(), output);
        }
        if (is_ordered_) {
            ExplainPropertyText("Ordered By", table_.columns[columns_[0]].name, output);
        }
    });
}

TableScan& scan_of(ForeignScanState* node) {
    return *static_cast<TableScan*>(node->fdw_state);
}

// The scan goes with the query's memory, also after an error.
void begin_table_scan(ForeignScanState* node, int /*flags*/) {
    auto* cleanup =
        call([] { return static_cast<MemoryContextCallback*>(palloc0(sizeof(MemoryContextCallback))); });
    cleanup->arg = node->fdw_state = new TableScan(*node);
    cleanup->func = [](void* scan) { delete static_cast<TableScan*>(scan); };
    MemoryContextRegisterResetCallback(CurrentMemoryContext, cleanup);
}

TupleTableSlot* next_scanned_row(ForeignScanState* node) {
    return scan_of(node).next();
}

void explain_table_scan(ForeignScanState* node, ExplainState* output) {
    scan_of(node).explain(output);
}

}  // namespace

RowBatch::RowBatch(std::vector<ColumnRole> roles) : roles_(std::move(roles)) {
    for (const ColumnRole role : roles_) {
        needed_ |= bits_for(role);
    }
}

void RowBatch::clear() {
    cells_.clear();
    size_ = 0;
    if (!pages_.empty()) {
        pages_.front().swap(pages_.back());
        pages_.resize(1);
        free_ = pages_.front();
    }
}

void RowBatch::add_page(size_t bytes) {
    constexpr size_t kFirstPageBytes = 1024;
    constexpr size_t kMostPageBytes = 131072;
    const size_t usual =
        pages_.empty() ? kFirstPageBytes : std::min(pages_.back().size() * 2, kMostPageBytes);
    free_ = pages_.emplace_back(std::max(bytes, usual));
}

const ForeignTable& foreign_table_in(Relation relation) {
    require_matching_version();
    const std::string_view name = RelationGetRelationName(relation);
    const auto table = std::ranges::find(served_tables, name, &ForeignTable::name);
    bool matches = table != served_tables.end() && relation->rd_att->natts == std::ssize(table->columns);
    for (int column = 0; matches && column < relation->rd_att->natts; ++column) {
        matches = TupleDescAttr(relation->rd_att, column)->atttypid == table->columns[column].type;
    }
    if (!matches) {
        throw Error(sqlstate::kNotReady,
                    concat("foreign table ", in_quotes(name), " is not as the extension made it"));
    }
    return *table;
}

Datum foreign_data_wrapper(std::span<const ForeignTable> tables) {
    served_tables = tables;
    FdwRoutine& routine = *call([] { return makeNode(FdwRoutine); });
    set_planner_callbacks(routine);
    routine.BeginForeignScan = kEntered<begin_table_scan>;
    routine.IterateForeignScan = kEntered<next_scanned_row>;
    routine.ExplainForeignScan = kEntered<explain_table_scan>;
    routine.ReScanForeignScan = [](ForeignScanState* node) { scan_of(node).rewind(); };
    routine.EndForeignScan = [](ForeignScanState*) {};
    routine.EstimateDSMForeignScan = [](ForeignScanState*, ParallelContext*) { return sizeof(SharedScan); };
    routine.InitializeDSMForeignScan =
        routine.ReInitializeDSMForeignScan = [](ForeignScanState* node, ParallelContext*, void* memory) {
            scan_of(node).share(new (memory) SharedScan);
        };
    routine.InitializeWorkerForeignScan = [](ForeignScanState* node, shm_toc*, void* memory) {
        scan_of(node).share(memory);
    };
    return PointerGetDatum(&routine);
}

}  // namespace tagging::pg
