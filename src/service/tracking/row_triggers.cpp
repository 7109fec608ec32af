#include "service/tracking/row_triggers.h"

#include <list>
#include <map>

#include "service/tracking/loading.h"
#include "service/tracking/table_changes.h"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_subscription_rel.h>
#include <commands/trigger.h>
#include <replication/worker_internal.h>
#include <utils/fmgrprotos.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/resowner.h>
}

namespace tagging {
namespace {

// A user's trigger can run statements of its own between two of our calls, and can roll them back.
struct Statement {
    int64_t depth;
    SubTransactionId transaction;
    TableChanges changes;

    // A row that moves to another partition is reported as deleted, and next as inserted.
    std::optional<ItemName> moving = {};

    void end_move() { changes.remove(std::exchange(moving, std::nullopt)); }
};

std::list<Statement> open_statements;

// A subscription applies such a move as a delete and an insert, and each is written by itself.
struct DeletedRow {
    std::optional<ItemName> name;
    std::string carried;
};

// By table, if that was its last change in this transaction.
std::map<Oid, DeletedRow> just_deleted;

DeletedRow take_just_deleted(Oid table) {
    auto found = just_deleted.extract(table);
    return found ? std::move(found.mapped()) : DeletedRow{};
}

int64_t trigger_depth() {
    LOCAL_FCINFO(no_arguments, 0);
    return DatumGetInt32(pg_trigger_depth(no_arguments));
}

std::list<Statement>::iterator find_statement(Oid table) {
    return std::ranges::find_if(open_statements, [&](const Statement& statement) {
        return statement.changes.mapping().table == table && statement.depth == trigger_depth() &&
               statement.transaction == GetCurrentSubTransactionId();
    });
}

Statement& statement_on(const SharedMapping& mapping) {
    if (const auto found = find_statement(mapping->table); found != open_statements.end()) {
        return *found;
    }
    MemoryContext outer = MemoryContextSwitchTo(CurTransactionContext);
    open_statements.push_back({trigger_depth(), GetCurrentSubTransactionId(), TableChanges(mapping)});
    MemoryContextSwitchTo(outer);
    return open_statements.back();
}

// A subscription fires statement triggers only for its first copy of a table.
bool no_statement_trigger_follows() {
    return MyLogicalRepWorker != nullptr && MyLogicalRepWorker->relstate != SUBREL_STATE_DATASYNC &&
           trigger_depth() == 1;
}

void note_change(const SharedMapping& mapping, const TriggerData& trigger, const DeletedRow& deleted) {
    const Oid relation = RelationGetRelid(trigger.tg_relation);
    const TableRow row(*mapping, relation, trigger.tg_trigslot);
    if (TRIGGER_FIRED_BY_UPDATE(trigger.tg_event)) {
        const TableRow new_row(*mapping, relation, trigger.tg_newslot);
        if (const ColumnSet changed = row.columns_unlike(new_row); changed != 0) {
            Statement& statement = statement_on(mapping);
            statement.end_move();
            statement.changes.update(row.name(), new_row, changed);
        }
        return;
    }
    Statement& statement = statement_on(mapping);
    if (TRIGGER_FIRED_BY_DELETE(trigger.tg_event)) {
        statement.end_move();
        statement.moving = row.name();
        if (!HeapTupleHeaderIndicatesMovedPartitions(trigger.tg_trigtuple->t_data) &&
            !no_statement_trigger_follows()) {
            statement.end_move();
        }
    } else if (statement.moving) {
        statement.changes.update(std::exchange(statement.moving, std::nullopt), row, kAllColumns);
    } else {
        statement.changes.insert(row, deleted.name && deleted.name == row.name() ? deleted.carried : "");
    }
}

void end_statement(Oid table) {
    if (const auto found = find_statement(table); found != open_statements.end()) {
        Statement statement = std::move(*found);
        open_statements.erase(found);
        DeletedRow deleted{no_statement_trigger_follows() ? statement.moving : std::nullopt, {}};
        statement.end_move();
        statement.changes.save_removed_item(deleted.name ? &deleted.carried : nullptr);
        statement.changes.write();
        if (deleted.name) {
            just_deleted[table] = std::move(deleted);
        }
    }
}

}  // namespace

void follow_table(const TriggerData& trigger) {
    const Oid relation = RelationGetRelid(trigger.tg_relation);
    const SharedMapping mapping = mapping_of(relation);
    if (!mapping) {
        return;
    }
    const DeletedRow deleted = take_just_deleted(mapping->table);
    if (TRIGGER_FIRED_BY_TRUNCATE(trigger.tg_event)) {
        relation == mapping->table ? remove_all_items(mapping) : remove_items_of(mapping, relation);
        return;
    }
    if (!TRIGGER_FIRED_AFTER(trigger.tg_event)) {
        throw Error(sqlstate::kBadTrigger, "follow_table must be fired after the write");
    }
    if (TRIGGER_FIRED_FOR_ROW(trigger.tg_event)) {
        // A temporary file must last as long as its entry in open_statements. An error resets the owner.
        ResourceOwner outer = std::exchange(CurrentResourceOwner, CurTransactionResourceOwner);
        note_change(mapping, trigger, deleted);
        CurrentResourceOwner = outer;
    }
    if (TRIGGER_FIRED_FOR_STATEMENT(trigger.tg_event) || no_statement_trigger_follows()) {
        end_statement(mapping->table);
    }
}

void require_changes_written(SubTransactionId transaction) {
    for (const Statement& statement : open_statements) {
        if (statement.transaction >= transaction) {
            throw Error(sqlstate::kNotReady,
                        concat("changes to ", statement.changes.mapping().describe(), " were not followed"),
                        "Its trigger \"tagging_statements\" did not fire.", "Call tagging.track again.");
        }
    }
}

void forget_unwritten_changes(SubTransactionId transaction) {
    open_statements.remove_if(
        [&](const Statement& statement) { return statement.transaction >= transaction; });
    just_deleted.clear();
    if (transaction == TopSubTransactionId) {
        forget_taken_keys();
    }
}

}  // namespace tagging
