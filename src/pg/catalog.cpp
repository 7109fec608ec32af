#include "pg/catalog.h"

#include <algorithm>
#include <vector>

extern "C" {
#include <access/genam.h>
#include <access/htup_details.h>
#include <access/relation.h>
#include <access/stratnum.h>
#include <access/table.h>
#include <catalog/namespace.h>
#include <catalog/pg_extension.h>
#include <catalog/pg_proc.h>
#include <storage/lmgr.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/inval.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/syscache.h>
}

namespace tagging::pg {
namespace {

uint64_t catalog_changes = 0;

// Empty if the extension is not there.
std::string_view installed_version() {
    return call([] {
        ScanKeyData name;
        ScanKeyInit(&name, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
                    CStringGetDatum("tagging"));
        Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
        SysScanDesc scan = systable_beginscan(extensions, ExtensionNameIndexId, true, nullptr, 1, &name);
        const char* version = "";
        if (HeapTuple row = systable_getnext(scan)) {
            bool null = false;
            version = TextDatumGetCString(
                heap_getattr(row, Anum_pg_extension_extversion, RelationGetDescr(extensions), &null));
        }
        systable_endscan(scan);
        table_close(extensions, AccessShareLock);
        return version;
    });
}

}  // namespace

uint64_t count_catalog_changes() {
    if (catalog_changes == 0) {
        call([] {
            CacheRegisterRelcacheCallback([](Datum, Oid) { ++catalog_changes; }, 0);
            CacheRegisterSyscacheCallback(
                PROCOID, [](Datum, int, uint32) { ++catalog_changes; }, 0);
        });
        catalog_changes = 1;
    }
    return catalog_changes;
}

void require_matching_version() {
    static uint64_t checked_at = 0;
    const uint64_t now = count_catalog_changes();
    if (checked_at == now) {
        return;
    }
    if (const std::string_view installed = installed_version(); installed != kLibraryVersion) {
        const bool library_is_newer = strverscmp(installed.data(), kLibraryVersion.data()) < 0;
        throw Error(sqlstate::kNotReady,
                    library_is_newer ? "extension \"tagging\" needs ALTER EXTENSION tagging UPDATE"
                                     : "extension \"tagging\" is newer than the library that is loaded",
                    concat("The database has version ", in_quotes(installed), ", and the library is version ",
                           in_quotes(kLibraryVersion), "."),
                    library_is_newer ? "Run that command as a superuser, and then CALL tagging.maintain()."
                                     : "Install the newer files on this server, and connect again.");
    }
    checked_at = now;
}

Oid internal_relation(const char* name) {
    return call([&] { return get_relname_relid(name, get_namespace_oid(kInternalSchema, true)); });
}

Oid internal_function(const std::string& name, std::span<const Oid> arguments) {
    const Oid function = call([&] {
        return GetSysCacheOid3(
            PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name.c_str()),
            PointerGetDatum(buildoidvector(arguments.data(), static_cast<int>(arguments.size()))),
            ObjectIdGetDatum(get_namespace_oid(kInternalSchema, false)));
    });
    if (!OidIsValid(function)) {
        throw Error(sqlstate::kNotReady, concat("function ", in_quotes(name), " is missing"));
    }
    return function;
}

// The name can pass to another relation while we wait for the lock.
Relation NamedRelation::open(LOCKMODE lock) const {
    for (;; found_at_ = 0) {
        if (const uint64_t now = count_catalog_changes(); found_at_ != now) {
            oid_ = internal_relation(name_);
            if (!OidIsValid(oid_)) {
                throw Error(sqlstate::kNotReady,
                            concat("relation \"", kInternalSchema, ".", name_, "\" does not exist"));
            }
            found_at_ = now;
        }
        call([&] { LockRelationOid(oid_, lock); });
        if (found_at_ == catalog_changes || internal_relation(name_) == oid_) {
            return call([&] { return relation_open(oid_, NoLock); });
        }
        call([&] { UnlockRelationOid(oid_, lock); });
    }
}

const ColumnMap& TableName::columns_in(Relation relation) const {
    if (map.found_at == catalog_changes) {
        return map;
    }
    TupleDesc description = RelationGetDescr(relation);
    std::vector<std::string_view> names;
    for (int attribute = 0; attribute < description->natts; ++attribute) {
        const FormData_pg_attribute* column = TupleDescAttr(description, attribute);
        names.emplace_back(column->attisdropped ? "" : NameStr(column->attname));
    }
    ColumnMap found;
    int16_t needed = 0;
    for (size_t start = 0; start < columns.size(); ++found.count) {
        const std::string_view name = columns.substr(start, columns.find(' ', start) - start);
        const auto attribute = static_cast<int16_t>(std::ranges::find(names, name) - names.begin());
        if (attribute == description->natts) {
            fail_on_alteration();
        }
        found.attributes.at(found.count) = attribute;
        found.needed[found.count] = needed = std::max<int16_t>(needed, attribute + 1);
        found.varlenas |= TupleDescAttr(description, attribute)->attlen == -1 ? 1U << found.count : 0;
        start += name.size() + 1;
    }
    found.covers_table = found.count + std::ranges::count(names, "") == description->natts;
    found.found_at = catalog_changes;
    return map = found;
}

void TableName::fail_on_alteration() const {
    throw Error(sqlstate::kNotReady, concat("table ", in_quotes(table.name()), " was altered"),
                concat("The extension needs it to have exactly these columns: ", columns, "."));
}

}  // namespace tagging::pg
