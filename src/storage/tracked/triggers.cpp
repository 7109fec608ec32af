#include "storage/tracked/triggers.h"

#include <algorithm>

#include "storage/tracked/table_rows.h"

extern "C" {
#include <access/xact.h>
#include <catalog/dependency.h>
#include <catalog/pg_authid_d.h>
#include <catalog/pg_class.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <nodes/makefuncs.h>
#include <storage/lmgr.h>
#include <utils/lsyscache.h>
}

namespace tagging {
namespace {

struct TriggerKind {
    const char* name;
    int16 timing;
    int16 events;
    bool for_each_row = false;
    const char* function = "follow_table";
};

constexpr int16 kWrites = TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE;
constexpr TriggerKind kMappingTrigger{"tagging_mapping", TRIGGER_TYPE_AFTER, TRIGGER_TYPE_UPDATE, false,
                                      kMappingFunction};
// It lists no columns, since it would then miss what a BEFORE trigger changes.
constexpr TriggerKind kRowTrigger{"tagging_rows", TRIGGER_TYPE_AFTER, kWrites, true};
constexpr TriggerKind kStatementTrigger{"tagging_statements", TRIGGER_TYPE_AFTER, kWrites};
constexpr TriggerKind kTruncateTrigger{"tagging_truncate", TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_TRUNCATE};

List* list_of_strings(const std::vector<std::string>& texts) {
    List* list = NIL;
    for (const std::string& text : texts) {
        list = lappend(list, makeString(pstrdup(text.c_str())));
    }
    return list;
}

// Whoever could write a mapping could write to any tenant. So the table's owner has no right to its
// function, and it is created as a superuser. That runs no code of any user's.
void create_trigger(const Mapping& mapping, Oid relation, const TriggerKind& kind,
                    const MappingDefinition& definition = {}) {
    const Oid function = pg::internal_function(kind.function);
    pg::call([&] {
        auto* statement = makeNode(CreateTrigStmt);
        statement->replace = true;
        statement->trigname = pstrdup(kind.name);
        statement->relation = makeRangeVar(nullptr, get_rel_name(relation), -1);
        statement->row = kind.for_each_row;
        statement->timing = kind.timing;
        statement->events = kind.events;
        statement->columns = list_of_strings(definition.columns);
        statement->args = list_of_strings(definition.arguments);

        Oid user = InvalidOid;
        int security = 0;
        GetUserIdAndSecContext(&user, &security);
        SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security | SECURITY_LOCAL_USERID_CHANGE);
        CreateTriggerFiringOn(statement, nullptr, relation, InvalidOid, InvalidOid, InvalidOid, function,
                              InvalidOid, nullptr, false, false,
                              mapping.replica ? TRIGGER_FIRES_ALWAYS : TRIGGER_FIRES_ON_ORIGIN);
        SetUserIdAndSecContext(user, security);
        CommandCounterIncrement();
    });
}

}  // namespace

void create_triggers(const Mapping& mapping) {
    create_trigger(mapping, mapping.table, kMappingTrigger, definition_of(mapping));
    create_trigger(mapping, mapping.table, kRowTrigger);
    create_statement_triggers(mapping, mapping.table);
}

void create_statement_triggers(const Mapping& mapping, Oid relation) {
    for (const Oid member : table_and_partitions(relation, ShareRowExclusiveLock)) {
        create_trigger(mapping, member, kStatementTrigger);
        if (pg::call([&] { return get_rel_relkind(member); }) == RELKIND_RELATION) {
            create_trigger(mapping, member, kTruncateTrigger);
        }
    }
}

void protect_columns(const Mapping& mapping, std::span<const std::string> except) {
    pg::call([&] {
        deleteDependencyRecordsForSpecific(TriggerRelationId, mapping.trigger, DEPENDENCY_NORMAL,
                                           RelationRelationId, mapping.table);
    });
    for (const std::string& name : definition_of(mapping).columns) {
        if (std::ranges::count(except, name) == 0) {
            pg::call([&] {
                const ObjectAddress trigger{TriggerRelationId, mapping.trigger, 0};
                const ObjectAddress column{RelationRelationId, mapping.table,
                                           get_attnum(mapping.table, name.c_str())};
                recordDependencyOn(&trigger, &column, DEPENDENCY_NORMAL);
            });
        }
    }
    pg::call(CommandCounterIncrement);
}

// Parents come first, and take the copies of their row triggers with them.
void drop_triggers(Oid relation) {
    pg::call([&] { LockRelationOid(relation, AccessExclusiveLock); });
    for (const Oid member : table_and_partitions(relation, AccessExclusiveLock)) {
        for (const TriggerKind& kind : {kMappingTrigger, kRowTrigger, kStatementTrigger, kTruncateTrigger}) {
            pg::call([&] {
                const ObjectAddress trigger{TriggerRelationId, get_trigger_oid(member, kind.name, true), 0};
                if (OidIsValid(trigger.objectId)) {
                    performDeletion(&trigger, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
                    CommandCounterIncrement();
                }
            });
        }
    }
}

}  // namespace tagging
