#include "service/tracking/schema_changes.h"

#include <algorithm>
#include <map>
#include <set>

#include "pg/compat_executor.h"
#include "pg/select.h"
#include "service/tracking/loading.h"
#include "service/tracking/track.h"
#include "storage/tables/tables.h"
#include "storage/tracked/table_rows.h"
#include "storage/tracked/triggers.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_class.h>
#include <catalog/pg_trigger_d.h>
#include <commands/event_trigger.h>
#include <commands/tablecmds.h>
#include <nodes/makefuncs.h>
#include <parser/parse_type.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

namespace tagging {
namespace {

// The catalog no longer tells this once a command has dropped something.
struct TableBefore {
    SharedMapping mapping;
    std::vector<Oid> members;
};
std::map<const Node*, std::vector<TableBefore>> before_commands;

// The catalog, the object, and whether it is a column of that object.
using Objects = std::set<std::tuple<Oid, Oid, bool>>;

Objects objects_from(std::string_view function) {
    Objects objects;
    pg::Store snapshot(pg::Access::Read);
    pg::select_rows(concat("SELECT classid, objid, objsubid FROM pg_catalog.", function, "()"),
                    [&](std::span<const NullableDatum> row) {
                        objects.emplace(DatumGetObjectId(row[0].value), DatumGetObjectId(row[1].value),
                                        DatumGetInt32(row[2].value) != 0);
                    });
    snapshot.close();
    return objects;
}

Oid relation_named(const RangeVar* name) {
    return pg::call([&] { return RangeVarGetRelid(name, NoLock, true); });
}

// Of an ALTER TABLE on a tracked table or one of its partitions.
void for_each_alteration(Node* command,
                         const std::function<void(const SharedMapping&, const AlterTableCmd&)>& visit) {
    if (!IsA(command, AlterTableStmt)) {
        return;
    }
    const auto* statement = castNode(AlterTableStmt, command);
    const Oid relation = relation_named(statement->relation);
    const SharedMapping mapping = OidIsValid(relation) ? mapping_of(relation) : nullptr;
    for (int i = 0; mapping && i < list_length(statement->cmds); ++i) {
        visit(mapping, *list_nth_node(AlterTableCmd, statement->cmds, i));
    }
}

[[noreturn]] void fail_on_tracked_column(SqlState state, std::string_view verb, const std::string& column) {
    throw Error(state, concat("cannot ", verb, " ", column, " because it is tracked"), {},
                "In one transaction, call tagging.untrack, make the change, and call tagging.track again.");
}

struct ColumnType {
    Oid type = InvalidOid;
    int32_t typmod = -1;

    bool operator==(const ColumnType&) const = default;
};

ColumnType type_named(const TypeName* name) {
    ColumnType named;
    pg::call([&] { typenameTypeIdAndMod(nullptr, name, &named.type, &named.typmod); });
    return named;
}

bool is_wider_text(ColumnType from, ColumnType into) {
    const auto widens = [&](Oid varchar, Oid text) {
        const bool is_longer = into.typmod < 0 || (from.typmod >= 0 && into.typmod >= from.typmod);
        return from.type == varchar && (into.type == text || (into.type == varchar && is_longer));
    };
    return widens(VARCHAROID, TEXTOID) || widens(VARCHARARRAYOID, TEXTARRAYOID);
}

// Such a change keeps every value. Frameworks often add `USING name::type`, which does too.
bool only_widens(const MappedColumn& column, const AlterTableCmd& alteration) {
    const auto* definition = castNode(ColumnDef, alteration.def);
    const ColumnType wanted = type_named(definition->typeName);
    Node* value = definition->raw_default;
    if (value != nullptr && IsA(value, TypeCast) &&
        type_named(castNode(TypeCast, value)->typeName) == wanted) {
        value = castNode(TypeCast, value)->arg;
    }
    const List* path = value != nullptr && IsA(value, ColumnRef) ? castNode(ColumnRef, value)->fields : NIL;
    const bool keeps_values =
        value == nullptr || (path != NIL && IsA(llast(path), String) && column.name == strVal(llast(path)) &&
                             list_length(path) == 1);
    return keeps_values && is_wider_text({column.type, column.typmod}, wanted);
}

void check_column_changes(Node* command) {
    // The command would check the owner and take this lock itself. Taken now, it keeps the mapping as it is.
    for_each_alteration(command, [&](const SharedMapping& /*unused*/, const AlterTableCmd& alteration) {
        if (alteration.subtype == AT_AlterColumnType) {
            pg::call(
                [&] { AlterTableLookupRelation(castNode(AlterTableStmt, command), AccessExclusiveLock); });
        }
    });
    std::vector<std::string> widened;
    for_each_alteration(command, [&](const SharedMapping& mapping, const AlterTableCmd& alteration) {
        const bool drops = alteration.subtype == AT_DropColumn;
        if (!drops && alteration.subtype != AT_AlterColumnType) {
            return;
        }
        const auto column = std::ranges::find(mapping->columns, alteration.name, &MappedColumn::name);
        if (column == mapping->columns.end()) {
            return;
        }
        if (drops || !only_widens(*column, alteration)) {
            fail_on_tracked_column(drops ? sqlstate::kHasDependents : sqlstate::kNotSupported,
                                   drops ? "drop" : "alter the type of",
                                   mapping->describe(column - mapping->columns.begin()));
        }
        // On a partition, the server refuses it.
        if (relation_named(castNode(AlterTableStmt, command)->relation) == mapping->table) {
            widened.push_back(column->name);
            protect_columns(*mapping, widened);
        }
    });
}

void before_command(Node* command, const Mappings& tables) {
    check_column_changes(command);
    std::vector<TableBefore> before;
    for (const SharedMapping& mapping : tables) {
        before.push_back({mapping, table_and_partitions(mapping->table, NoLock)});
    }
    before_commands[command] = std::move(before);
}

void after_drops(const std::vector<TableBefore>& before) {
    const Objects dropped = objects_from("pg_event_trigger_dropped_objects");
    const auto was_dropped = [&](Oid table) { return dropped.contains({RelationRelationId, table, false}); };
    for (const auto& [mapping, members] : before) {
        if (!dropped.contains({TriggerRelationId, mapping->trigger, false})) {
            if (std::ranges::any_of(members, was_dropped) && mapping_of(mapping->table)) {
                remove_items_without_rows(mapping_of(mapping->table));
            }
        } else if (was_dropped(mapping->table)) {
            remove_all_items(mapping);
        } else if (dropped.contains({RelationRelationId, mapping->table, true})) {
            fail_on_tracked_column(sqlstate::kHasDependents, "drop",
                                   concat("a column of ", mapping->describe()));
        }
    }
}

// For a command that has changed what a column says, if it is tracked, without writing the rows.
void load_again(const SharedMapping& mapping, std::vector<MappedColumn>::const_iterator column,
                std::string_view verb) {
    if (column == mapping->columns.end()) {
        return;
    }
    if (const auto role = column - mapping->columns.begin(); role == kKeyColumn || role == kTenantColumn) {
        fail_on_tracked_column(sqlstate::kHasDependents, verb, mapping->describe(role));
    }
    pg::call([&] { LockRelationOid(mapping->table, ShareRowExclusiveLock); });
    table_and_partitions(mapping->table, ShareRowExclusiveLock);
    load_table(mapping);
}

void follow_expression(const SharedMapping& mapping, const AlterTableCmd& alteration) {
    if (pg::sets_expression(alteration)) {
        load_again(mapping, std::ranges::find(mapping->columns, alteration.name, &MappedColumn::name),
                   "set the expression of");
    }
}

void follow_new_type(const SharedMapping& mapping, const AlterTableCmd& alteration) {
    if (alteration.subtype == AT_AlterColumnType &&
        std::ranges::count(mapping->columns, alteration.name, &MappedColumn::name) > 0) {
        protect_columns(*mapping);
    }
}

void follow_partition(const SharedMapping& mapping, const AlterTableCmd& alteration) {
    const AlterTableType kind = alteration.subtype;
    if (kind != AT_AttachPartition && kind != AT_DetachPartition && kind != AT_DetachPartitionFinalize) {
        return;
    }
    const auto* command = castNode(PartitionCmd, alteration.def);
    const Oid partition = relation_named(command->name);
    if (kind == AT_AttachPartition) {
        create_statement_triggers(*mapping, partition);
        load_rows_of(mapping, partition);
        return;
    }
    drop_triggers(partition);
    // One that is detached concurrently has been open to writes that nothing followed.
    kind == AT_DetachPartition && !command->concurrent ? remove_items_of(mapping, partition)
                                                       : remove_items_without_rows(mapping);
}

void after_table_command(Node* command, const Mappings& tables) {
    const auto is_below = [](Oid relation, Oid table) {
        return std::ranges::count(table_and_partitions(table, NoLock), relation) > 0;
    };
    for (const auto& [catalog, relation, is_column] : objects_from("pg_event_trigger_ddl_commands")) {
        for (const SharedMapping& mapping : tables) {
            const bool is_member = catalog == RelationRelationId && is_below(relation, mapping->table);
            if (is_member || (catalog == RelationRelationId && is_below(mapping->table, relation))) {
                check_trackable(*mapping);
            }
            if (is_member && (IsA(command, CreateStmt) || IsA(command, CreateSchemaStmt))) {
                create_statement_triggers(*mapping, relation);
            }
        }
    }
    for_each_alteration(command, follow_new_type);
    for_each_alteration(command, follow_partition);
    for_each_alteration(command, follow_expression);
}

void after_enum_command(const AlterEnumStmt& command, const Mappings& tables) {
    if (command.oldVal == nullptr) {
        return;
    }
    const Oid type =
        pg::call([&] { return typenameTypeId(nullptr, makeTypeNameFromNameList(command.typeName)); });
    for (const SharedMapping& mapping : tables) {
        load_again(mapping, std::ranges::find(mapping->columns, type, &MappedColumn::type),
                   "rename a value of");
    }
}

}  // namespace

void follow_command(const EventTriggerData& event) {
    const std::string_view moment = event.event;
    if (moment == "sql_drop") {
        if (const auto before = before_commands.extract(event.parsetree)) {
            after_drops(before.mapped());
        }
        return;
    }
    before_commands.erase(event.parsetree);
    const auto tables = tracked_tables();
    if (tables->empty()) {
        return;
    }
    if (moment == "ddl_command_start") {
        before_command(event.parsetree, *tables);
    } else if (IsA(event.parsetree, AlterEnumStmt)) {
        after_enum_command(*castNode(AlterEnumStmt, event.parsetree), *tables);
    } else {
        after_table_command(event.parsetree, *tables);
    }
}

void forget_commands() {
    before_commands.clear();
}

}  // namespace tagging
