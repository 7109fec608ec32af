#include "service/tracking/track.h"

#include <algorithm>

#include "pg/lock.h"
#include "service/fields/definitions.h"
#include "service/tracking/loading.h"
#include "service/tracking/row_editor.h"
#include "service/write/fields.h"
#include "storage/tracked/triggers.h"

extern "C" {
#include <access/relation.h>
#include <catalog/namespace.h>
#include <catalog/pg_inherits.h>
#include <commands/tablecmds.h>
#include <utils/acl.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/partcache.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace tagging {
namespace {

// Null if there is no such relation.
const FormData_pg_class* class_of(Oid relation) {
    HeapTuple row = pg::call([&] { return SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relation)); });
    return row != nullptr ? reinterpret_cast<Form_pg_class>(GETSTRUCT(row)) : nullptr;
}

bool is_owner_of(const FormData_pg_class& relation) {
    return pg::call([&] { return has_privs_of_role(GetUserId(), relation.relowner); });
}

void require_owner_of(Oid table) {
    const FormData_pg_class* relation = class_of(table);
    if (relation == nullptr) {
        throw Error(sqlstate::kMissingTable, concat("relation with OID ", table, " does not exist"));
    }
    if (!is_owner_of(*relation)) {
        throw Error(sqlstate::kNoRight,
                    concat("must be owner of table ", in_quotes(NameStr(relation->relname))));
    }
}

// Its writers wait until the transaction ends.
void hold_own_table(Oid table) {
    require_right_on_some_tenant(Right::Curate);
    require_owner_of(table);
    require_writable();
    pg::call([&] {
        Relation relation = relation_open(table, ShareRowExclusiveLock);
        CheckTableNotInUse(relation, "change the tracking of");
        relation_close(relation, NoLock);
    });
    require_owner_of(table);
    table_and_partitions(table, ShareRowExclusiveLock);
}

// A row can name any tenant, and its writer needs no right.
void require_right_on_tenants_of(const Mapping& mapping) {
    mapping.tenant ? require_right(Right::Curate, *mapping.tenant)
                   : require_right_on_all_tenants(Right::Curate);
}

std::vector<std::string> partitioning_columns_of(Oid table) {
    std::vector<std::string> names;
    for (const Oid member : table_and_partitions(table, NoLock)) {
        Relation relation = pg::call([&] { return relation_open(member, NoLock); });
        const PartitionKeyData* key = pg::call([&] { return RelationGetPartitionKey(relation); });
        for (int part = 0; key != nullptr && part < key->partnatts; ++part) {
            if (const AttrNumber number = key->partattrs[part]; number > 0) {
                names.emplace_back(NameStr(TupleDescAttr(RelationGetDescr(relation), number - 1)->attname));
            }
        }
        pg::call([&] { relation_close(relation, NoLock); });
    }
    return names;
}

// A unique index may also have the tenant, and must have the columns that the table is partitioned by.
MappedColumn key_column_of(const Mapping& mapping, std::optional<std::string_view> given) {
    const std::vector<std::string> partitioning = partitioning_columns_of(mapping.table);
    for (UniqueKey& key : unique_keys_of(mapping.table)) {
        if (key.columns.size() > 1) {
            std::erase(key.columns, mapping.columns[kTenantColumn].name);
        }
        for (const std::string& name : partitioning) {
            if (key.columns.size() > 1 && name != given) {
                std::erase(key.columns, name);
            }
        }
        if (key.columns.size() == 1 && (given ? key.columns.front() == given : key.is_primary)) {
            return column_named(mapping.table, key.columns.front());
        }
    }
    if (!given) {
        throw Error(sqlstate::kBadArgument, concat(mapping.describe(), " has no primary key of one column"),
                    {}, "Give a key_column that has a unique index.");
    }
    throw Error(sqlstate::kBadArgument, concat(mapping.describe(kKeyColumn), " is not unique"),
                "The key_column needs a unique index, alone or with the tenant_column.");
}

void add_field_columns(Mapping& mapping, std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
        MappedColumn column = column_named(mapping.table, name);
        if (MappedColumn& created = mapping.columns[kCreatedColumn];
            name == "created_at" && (created.name.empty() || created.name == name)) {
            created = column;
        } else if (!mapping.column_of_field(name)) {
            check_field_name(name);
            column.field = name;
            mapping.columns.push_back(std::move(column));
            field_type_of(mapping, mapping.columns.size() - 1);
            check_count(mapping.fields().size(), kMaxFields, "field columns");
        }
    }
}

std::string item_type_for(const TrackRequest& request, const Mapping* previous) {
    if (!request.item_type) {
        return previous != nullptr ? previous->item_type : NameStr(class_of(request.table)->relname);
    }
    if (request.item_type->empty() || request.item_type->ends_with(':') ||
        request.item_type->size() > kMaxKeyBytes) {
        throw Error(sqlstate::kBadArgument, concat("invalid item type ", in_quotes(*request.item_type)),
                    concat("A type has 1 to ", kMaxKeyBytes, " bytes, and does not end in a colon."));
    }
    return std::string(*request.item_type);
}

// Now, rather than when the first row is inserted.
void check_scopes_of_tenant(const Mapping& mapping) {
    pg::Store store(pg::Access::Read);
    if (const auto tenant = mapping.tenant ? find_tenant(store, *mapping.tenant) : std::nullopt) {
        require_stated_scope(mapping, *tenant);
    }
    store.close();
}

Mapping mapping_for(const TrackRequest& request, const Mapping* previous) {
    const auto is_given = [](const auto& column) { return column.has_value(); };
    if (previous != nullptr && !request.tenant && !request.item_type && request.field_columns.empty() &&
        std::ranges::none_of(request.columns, is_given) && !request.replica && !request.bypass_row_security &&
        !request.unscoped) {
        check_trackable(*previous);
        return *previous;
    }
    if (request.tenant.has_value() == request.columns[kTenantColumn].has_value()) {
        throw Error(sqlstate::kBadArgument, "exactly one of tenant and tenant_column must be given");
    }
    if (request.unscoped && request.columns[kScopeColumn]) {
        throw Error(sqlstate::kBadArgument, "scope_column and unscoped cannot both be given");
    }
    Mapping mapping;
    mapping.table = request.table;
    mapping.tenant = request.tenant;
    mapping.item_type = item_type_for(request, previous);
    mapping.replica = request.replica;
    mapping.bypass_row_security = request.bypass_row_security;
    mapping.unscoped = request.unscoped;
    require_right_on_tenants_of(mapping);
    check_trackable(mapping);
    for (size_t role = 0; role < kFirstFieldColumn; ++role) {
        if (request.columns[role]) {
            mapping.columns[role] = column_named(mapping.table, *request.columns[role]);
        }
    }
    mapping.columns[kKeyColumn] = key_column_of(mapping, request.columns[kKeyColumn]);
    add_field_columns(mapping, request.field_columns);
    mapping.check_types();
    for (size_t column = 0; column < mapping.columns.size(); ++column) {
        if (mapping.columns[column].is_virtual) {
            throw Error(sqlstate::kNotSupported, concat(mapping.describe(column), " is virtual"),
                        "Only a stored column can be tracked.");
        }
    }
    check_scopes_of_tenant(mapping);
    return mapping;
}

// Two calls of track take turns here, so that the second sees the first.
void require_own_items(const Mapping& mapping) {
    pg::Lock(pg::internal_function(kMappingFunction)).acquire(ExclusiveLock);
    pg::call(AcceptInvalidationMessages);
    const auto tables = tracked_tables();
    for (const SharedMapping& other : *tables) {
        const bool share_items =
            (!mapping.tenant || other->reaches(*mapping.tenant)) && other->item_type == mapping.item_type;
        if (other->table != mapping.table && share_items) {
            throw Error(
                sqlstate::kTaken,
                concat("items of type ", in_quotes(mapping.item_type), " are rows of ", other->describe()),
                {}, "Give another item_type, or untrack that table.");
        }
    }
}

void define_fields_of(const Mapping& mapping) {
    for (size_t column = kFirstFieldColumn; column < mapping.columns.size(); ++column) {
        define_field(mapping.tenant, mapping.columns[column].field, field_type_of(mapping, column));
    }
}

}  // namespace

void check_trackable(const Mapping& mapping) {
    const auto fail = [&](std::string detail, std::string hint = {}, SqlState state = sqlstate::kWrongKind) {
        throw Error(
            state,
            concat("relation ", in_quotes(NameStr(class_of(mapping.table)->relname)), " cannot be tracked"),
            std::move(detail), std::move(hint));
    };
    const FormData_pg_class& table = *class_of(mapping.table);
    const std::vector<Oid> members = table_and_partitions(mapping.table, NoLock);
    if (table.relispartition) {
        fail("It is a partition.", "Track the partitioned table.");
    }
    if ((table.relkind == RELKIND_RELATION && members.size() > 1) ||
        pg::call([&] { return has_superclass(mapping.table); })) {
        fail("It inherits from a table, or a table inherits from it.");
    }
    if (table.oid < FirstNormalObjectId ||
        table.relnamespace == pg::call([] { return get_namespace_oid(pg::kInternalSchema, false); })) {
        fail("It belongs to the server or to this extension.");
    }
    for (const Oid oid : members) {
        const FormData_pg_class* member = class_of(oid);
        if (member == nullptr) {
            continue;
        }
        const std::string subject =
            oid == mapping.table ? "It" : concat("Partition ", in_quotes(NameStr(member->relname)));
        if (member->relkind != RELKIND_RELATION && member->relkind != RELKIND_PARTITIONED_TABLE) {
            fail(concat(subject, " is not a table."));
        }
        if (member->relpersistence != RELPERSISTENCE_PERMANENT) {
            fail(concat(subject,
                        " is temporary or unlogged, so its rows could vanish and leave their items."));
        }
        if (member->relrowsecurity && !mapping.bypass_row_security) {
            fail(concat(subject, " has row security, which searches and counts would get round."),
                 "If tenants and scopes hide those rows too, track it with bypass_row_security => true.",
                 sqlstate::kNotReady);
        }
    }
}

void track(const TrackRequest& request) {
    hold_own_table(request.table);
    SharedMapping previous = mapping_of(request.table);
    if (previous && previous->table != request.table) {
        previous = nullptr;
    }
    if (previous) {
        require_right_on_tenants_of(*previous);
    }
    const SharedMapping mapping = std::make_shared<Mapping>(mapping_for(request, previous.get()));
    require_own_items(*mapping);
    create_triggers(*mapping);
    // A load is quicker if it creates its tenant itself.
    if (!mapping->tenant) {
        define_fields_of(*mapping);
    }
    load_table(mapping, previous);
    if (mapping->tenant) {
        define_fields_of(*mapping);
    }
}

bool untrack(Oid table, bool delete_items) {
    hold_own_table(table);
    const SharedMapping mapping = mapping_of(table);
    if (!mapping) {
        return false;
    }
    if (mapping->table != table) {
        throw Error(sqlstate::kWrongKind,
                    concat("a partition of ", mapping->describe(), " cannot be untracked"), {},
                    "Detach it, or untrack the partitioned table.");
    }
    require_right_on_tenants_of(*mapping);
    drop_triggers(table);
    if (delete_items) {
        remove_all_items(mapping);
    }
    return true;
}

Mappings visible_tracked_tables() {
    pg::require_matching_version();
    Mappings visible = *tracked_tables();
    std::erase_if(visible, [](const SharedMapping& mapping) {
        const FormData_pg_class* table = class_of(mapping->table);
        const bool inspects = mapping->tenant ? has_right(Right::Inspect, *mapping->tenant)
                                              : has_right_on_all_tenants(Right::Inspect);
        return table == nullptr || !(inspects || is_owner_of(*table));
    });
    return visible;
}

}  // namespace tagging
