#include "storage/tracked/mapping.h"

#include <algorithm>
#include <charconv>

#include "pg/select.h"

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/stratnum.h>
#include <access/table.h>
#include <catalog/indexing.h>
#include <catalog/partition.h>
#include <catalog/pg_depend.h>
#include <catalog/pg_proc_d.h>
#include <catalog/pg_trigger.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace tagging {
namespace {

// Those whose text does not depend on a setting.
bool is_type_of_names(Oid type) {
    return type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID || type == UUIDOID ||
           pg::is_text_type(type) || pg::call([&] { return type_is_enum(type); });
}

bool is_type_of_tags(Oid type) {
    const Oid element = pg::call([&] { return get_element_type(type); });
    return OidIsValid(element)
               ? pg::is_text_type(element) && pg::call([&] { return get_typlen(element); }) == -1
               : pg::is_collection_type(type);
}

// The table need not be locked, and so may be gone by now.
MappedColumn column_at(Oid table, AttrNumber number) {
    HeapTuple row = pg::call([&] { return SearchSysCacheCopyAttNum(table, number); });
    if (row == nullptr) {
        return {};
    }
    const auto* attribute = reinterpret_cast<Form_pg_attribute>(GETSTRUCT(row));
    MappedColumn column{NameStr(attribute->attname), attribute->atttypid, attribute->atttypmod};
    column.type = pg::call([&] { return getBaseTypeAndTypmod(column.type, &column.typmod); });
    column.is_text = pg::is_text_type(column.type);
    column.is_virtual = attribute->attgenerated == 'v';
    return column;
}

// An argument is `name=value`. A column is given by its place in the trigger's list, and a field as
// `field=<place> <name>`.
void read_argument(Mapping& mapping, std::string_view argument, std::span<const int16> listed) {
    const std::string_view name = argument.substr(0, argument.find('='));
    const std::string_view value = argument.substr(std::min(name.size() + 1, argument.size()));
    const auto listed_column = [&] {
        size_t place = 0;
        std::from_chars(value.data(), value.data() + value.size(), place);
        return place - 1 < listed.size() ? column_at(mapping.table, listed[place - 1]) : MappedColumn();
    };
    if (const auto* role = std::ranges::find(kRoleNames, name); role != kRoleNames.end()) {
        mapping.columns[role - kRoleNames.begin()] = listed_column();
    } else if (name == "field" && mapping.columns.size() < kMaxMappedColumns) {
        mapping.columns.emplace_back(listed_column()).field = value.substr(value.find(' ') + 1);
    } else if (name == "item_type") {
        mapping.item_type = value;
    } else if (name == "tenant") {
        mapping.tenant = value;
    }
    mapping.replica |= name == "replica";
    mapping.bypass_row_security |= name == "bypass_row_security";
    mapping.unscoped |= name == "unscoped";
}

// Visits the rows of a catalog whose first columns in an index have these values.
void scan_catalog(Oid catalog, Oid index, std::initializer_list<std::pair<AttrNumber, Oid>> conditions,
                  const std::function<void(HeapTuple, TupleDesc)>& visit) {
    std::array<ScanKeyData, 2> keys{};
    int count = 0;
    Relation table = pg::call([&] { return table_open(catalog, AccessShareLock); });
    SysScanDesc scan = pg::call([&] {
        for (const auto& [column, value] : conditions) {
            ScanKeyInit(&keys.at(count++), column, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value));
        }
        return systable_beginscan(table, index, true, nullptr, count, keys.data());
    });
    while (HeapTuple row = pg::call([&] { return systable_getnext(scan); })) {
        visit(row, RelationGetDescr(table));
    }
    pg::call([&] {
        systable_endscan(scan);
        table_close(table, AccessShareLock);
    });
}

Mapping mapping_in(HeapTuple row, TupleDesc description) {
    const auto* trigger = reinterpret_cast<Form_pg_trigger>(GETSTRUCT(row));
    Mapping mapping;
    mapping.table = trigger->tgrelid;
    mapping.trigger = trigger->oid;
    bool null = false;
    const std::string arguments =
        pg::copy_of(pg::call([&] { return heap_getattr(row, Anum_pg_trigger_tgargs, description, &null); }));
    for (size_t start = 0; start < arguments.size(); start = arguments.find('\0', start) + 1) {
        read_argument(mapping, &arguments[start], std::span(trigger->tgattr.values, trigger->tgattr.dim1));
    }
    return mapping;
}

Mappings read_mappings() {
    Mappings mappings;
    const auto read_trigger = [&](HeapTuple row, TupleDesc description) {
        Mapping mapping = mapping_in(row, description);
        if (mapping.has(kKeyColumn) && mapping.tenant.has_value() != mapping.has(kTenantColumn)) {
            mappings.push_back(std::make_shared<Mapping>(std::move(mapping)));
        }
    };
    scan_catalog(DependRelationId, DependReferenceIndexId,
                 {{Anum_pg_depend_refclassid, ProcedureRelationId},
                  {Anum_pg_depend_refobjid, pg::internal_function(kMappingFunction)}},
                 [&](HeapTuple row, TupleDesc /*unused*/) {
                     if (const auto* user = reinterpret_cast<Form_pg_depend>(GETSTRUCT(row));
                         user->classid == TriggerRelationId) {
                         scan_catalog(TriggerRelationId, TriggerOidIndexId,
                                      {{Anum_pg_trigger_oid, user->objid}}, read_trigger);
                     }
                 });
    return mappings;
}

struct KnownMappings {
    uint64_t found_at = 0;
    std::shared_ptr<const Mappings> all;
    std::unordered_map<Oid, SharedMapping> by_relation;
};

KnownMappings& known_mappings() {
    static KnownMappings known;
    if (const uint64_t now = pg::count_catalog_changes(); known.found_at != now) {
        known = {now, std::make_shared<Mappings>(read_mappings()), {}};
    }
    return known;
}

}  // namespace

std::optional<size_t> Mapping::column_of_field(std::string_view field) const {
    const auto found =
        std::ranges::find(columns.begin() + kFirstFieldColumn, columns.end(), field, &MappedColumn::field);
    return found != columns.end() ? std::optional<size_t>(found - columns.begin()) : std::nullopt;
}

std::optional<std::string_view> Mapping::key_in(std::string_view item) const {
    if (!item.starts_with(item_type) || !item.substr(item_type.size()).starts_with(':')) {
        return std::nullopt;
    }
    const std::string_view key = item.substr(item_type.size() + 1);
    return key.find(':') == std::string_view::npos ? std::optional(key) : std::nullopt;
}

std::string Mapping::describe() const {
    const char* name = pg::call([&] { return get_rel_name(table); });
    return concat("table ", name != nullptr ? in_quotes(name) : "that was dropped");
}

std::string Mapping::describe(size_t column) const {
    return concat("column ", in_quotes(columns[column].name), " of ", describe());
}

void Mapping::check_types() const {
    const auto check = [&](ColumnRole role, bool (*suits)(Oid), std::string_view types) {
        if (has(role) && !suits(columns[role].type)) {
            throw Error(
                sqlstate::kWrongType, concat(describe(role), " cannot be the ", kRoleNames[role]),
                concat("It has type ", pg::name_of_type(columns[role].type), ", and must be ", types, "."));
        }
    };
    for (const ColumnRole role : {kKeyColumn, kTenantColumn, kScopeColumn}) {
        check(role, is_type_of_names, "an integer, numeric, text, an enum or uuid");
    }
    check(kTagsColumn, is_type_of_tags, "text[], varchar[], tagset, json or jsonb");
    check(
        kRestrictedColumn, [](Oid type) { return type == BOOLOID; }, "boolean");
    check(
        kCreatedColumn,
        [](Oid type) { return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID; },
        "a timestamp or a date");
}

const std::vector<int16_t>& Mapping::attributes_in(Oid relation) const {
    if (const auto known = known_attributes.find(relation); known != known_attributes.end()) {
        return known->second;
    }
    check_types();
    std::vector<int16_t> attributes;
    for (const MappedColumn& column : columns) {
        attributes.push_back(pg::call([&] { return get_attnum(relation, column.name.c_str()); }));
    }
    return known_attributes[relation] = std::move(attributes);
}

std::shared_ptr<const Mappings> tracked_tables() {
    return known_mappings().all;
}

// A caller may have waited for a call of track, on a lock that does not bring the catalog up to date.
Mappings tables_with_tags_of(std::string_view tenant) {
    pg::call(AcceptInvalidationMessages);
    Mappings tables = *tracked_tables();
    std::erase_if(tables,
                  [&](const SharedMapping& one) { return !one->has(kTagsColumn) || !one->reaches(tenant); });
    return tables;
}

SharedMapping mapping_of(Oid relation) {
    KnownMappings& known = known_mappings();
    if (const auto found = known.by_relation.find(relation); found != known.by_relation.end()) {
        return found->second;
    }
    const Oid root = pg::call([&] {
        const List* ancestors = get_rel_relispartition(relation) ? get_partition_ancestors(relation) : NIL;
        return ancestors != NIL ? llast_oid(ancestors) : relation;
    });
    const auto found = std::ranges::find(*known.all, root, &Mapping::table);
    return known.by_relation[relation] = found != known.all->end() ? *found : nullptr;
}

MappedColumn column_named(Oid table, std::string_view name) {
    const std::string terminated(name);
    if (const AttrNumber number = pg::call([&] { return get_attnum(table, terminated.c_str()); });
        number > 0) {
        return column_at(table, number);
    }
    throw Error(sqlstate::kMissingColumn,
                concat("column ", in_quotes(name), " of relation ",
                       in_quotes(pg::call([&] { return get_rel_name(table); })), " does not exist"));
}

MappingDefinition definition_of(const Mapping& mapping) {
    MappingDefinition definition{{}, {concat("item_type=", mapping.item_type)}};
    auto& [listed, arguments] = definition;
    if (mapping.tenant) {
        arguments.push_back(concat("tenant=", *mapping.tenant));
    }
    for (size_t role = 0; role < mapping.columns.size(); ++role) {
        if (const MappedColumn& column = mapping.columns[role]; mapping.has(role)) {
            const auto place = std::ranges::find(listed, column.name) - listed.begin() + 1;
            if (place > std::ssize(listed)) {
                listed.push_back(column.name);
            }
            arguments.push_back(role < kFirstFieldColumn ? concat(kRoleNames[role], "=", place)
                                                         : concat("field=", place, " ", column.field));
        }
    }
    if (mapping.replica) {
        arguments.emplace_back("replica");
    }
    if (mapping.bypass_row_security) {
        arguments.emplace_back("bypass_row_security");
    }
    if (mapping.unscoped) {
        arguments.emplace_back("unscoped");
    }
    return definition;
}

}  // namespace tagging
