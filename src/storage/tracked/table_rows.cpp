#include "storage/tracked/table_rows.h"

#include <algorithm>

#include "pg/compat_executor.h"
#include "pg/parse.h"

extern "C" {
#include <access/table.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <catalog/pg_am_d.h>
#include <catalog/pg_index.h>
#include <catalog/pg_inherits.h>
#include <storage/lmgr.h>
#include <utils/date.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
}

namespace tagging {
namespace {

std::vector<Oid> oids_in(List* list) {
    std::vector<Oid> oids;
    oids.reserve(list_length(list));
    for (int i = 0; i < list_length(list); ++i) {
        oids.push_back(list_nth_oid(list, i));
    }
    return oids;
}

std::vector<Oid> leaves_of(Oid table) {
    std::vector<Oid> leaves = table_and_partitions(table, AccessShareLock);
    std::erase_if(leaves,
                  [](Oid one) { return pg::call([&] { return get_rel_relkind(one); }) != RELKIND_RELATION; });
    return leaves;
}

std::optional<Datum> parsed_as(Oid type, std::string_view text) {
    try {
        return pg::parse_value(type, text);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

NullableDatum TableRow::value(size_t column) const {
    const int attribute = attributes_[column];
    if (attribute <= 0) {
        return {0, true};
    }
    if (attribute > slot_->tts_nvalid) {
        pg::call([&] { slot_getsomeattrs(slot_, *std::ranges::max_element(attributes_)); });
    }
    return {slot_->tts_values[attribute - 1], slot_->tts_isnull[attribute - 1]};
}

std::optional<std::string> TableRow::text(ColumnRole role) const {
    const NullableDatum datum = value(role);
    if (datum.isnull) {
        return std::nullopt;
    }
    switch (const Oid type = mapping_.columns[role].type) {
        case INT2OID:
            return std::to_string(DatumGetInt16(datum.value));
        case INT4OID:
            return std::to_string(DatumGetInt32(datum.value));
        case INT8OID:
            return std::to_string(DatumGetInt64(datum.value));
        case TEXTOID:
        case VARCHAROID:
            return pg::copy_of(datum.value);
        case BPCHAROID: {
            std::string padded = pg::copy_of(datum.value);
            return padded.erase(padded.find_last_not_of(' ') + 1);
        }
        default:
            return pg::call([&] {
                Oid function = InvalidOid;
                bool is_varlena = false;
                getTypeOutputInfo(type, &function, &is_varlena);
                return OidOutputFunctionCall(function, datum.value);
            });
    }
}

std::optional<ItemName> TableRow::name() const {
    const std::optional<std::string> key = text(kKeyColumn);
    std::optional<std::string> tenant = mapping_.tenant ? mapping_.tenant : text(kTenantColumn);
    if (!key || !tenant || key->find(':') != std::string::npos) {
        return std::nullopt;
    }
    return ItemName{std::move(*tenant), concat(mapping_.item_type, ":", *key)};
}

std::optional<Microseconds> TableRow::created_at() const {
    const NullableDatum time = value(kCreatedColumn);
    if (time.isnull || mapping_.columns[kCreatedColumn].type != DATEOID) {
        return pg::from_datum<std::optional<Microseconds>>(time);
    }
    int overflow = 0;  // which then gives infinity
    return date2timestamp_opt_overflow(DatumGetDateADT(time.value), &overflow);
}

ColumnSet TableRow::columns_unlike(const TableRow& other) const {
    ColumnSet unlike = 0;
    for (size_t column = 0; column < attributes_.size(); ++column) {
        const NullableDatum ours = value(column);
        const NullableDatum theirs = other.value(column);
        bool same = ours.isnull && theirs.isnull;
        if (!ours.isnull && !theirs.isnull) {
            const auto* attribute = TupleDescAttr(slot_->tts_tupleDescriptor, attributes_[column] - 1);
            same = datumIsEqual(ours.value, theirs.value, attribute->attbyval, attribute->attlen);
        }
        unlike |= same ? 0 : ColumnSet{1} << column;
    }
    return unlike;
}

std::vector<Oid> table_and_partitions(Oid table, LOCKMODE lock) {
    return oids_in(pg::call([&] { return find_all_inheritors(table, lock, nullptr); }));
}

TableRows::Open TableRows::open(Oid relation) {
    if (const auto found = open_.find(relation); found != open_.end()) {
        return found->second;
    }
    const Open opened = pg::call([&] {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        Relation table = table_open(relation, AccessShareLock);
        TupleTableSlot* slot = table_slot_create(table, nullptr);
        MemoryContextSwitchTo(outer);
        return Open{table, slot};
    });
    return open_[relation] = opened;
}

Snapshot TableRows::take_snapshot() const {
    return pg::call([&] {
        if (sight_ == Sight::ActiveSnapshot) {
            return RegisterSnapshot(GetActiveSnapshot());
        }
        CommandCounterIncrement();
        return RegisterSnapshot(GetLatestSnapshot());
    });
}

void TableRows::scan(Oid relation, const Visit& visit) {
    pg::call([&] { LockRelationOid(relation, AccessShareLock); });
    const std::vector<Oid> leaves = leaves_of(relation);
    Snapshot snapshot = take_snapshot();
    for (const Oid oid : leaves) {
        const Open leaf = open(oid);
        TableScanDesc scan =
            pg::call([&] { return table_beginscan_strat(leaf.relation, snapshot, 0, nullptr, true, false); });
        while (pg::call([&] {
            CHECK_FOR_INTERRUPTS();
            return table_scan_getnextslot(scan, ForwardScanDirection, leaf.slot);
        })) {
            scratch_.run([&] { visit(TableRow(mapping_, oid, leaf.slot)); });
        }
        pg::call([&] { table_endscan(scan); });
    }
    pg::call([&] { UnregisterSnapshot(snapshot); });
}

bool TableRows::fetch(RowPlace place, const Visit& visit) {
    const Open leaf = open(place.relation);
    const bool found = pg::call([&] {
        CHECK_FOR_INTERRUPTS();
        return table_tuple_fetch_row_version(leaf.relation, &place.tuple,
                                             sight_ == Sight::Latest ? SnapshotSelf : GetActiveSnapshot(),
                                             leaf.slot);
    });
    if (found) {
        visit(TableRow(mapping_, place.relation, leaf.slot));
        // A pin for each of thousands of partitions would use up the buffers.
        pg::call([&] { ExecClearTuple(leaf.slot); });
    }
    return found;
}

std::vector<RowPlace> TableRows::find(std::string_view tenant, std::string_view item) {
    std::vector<RowPlace> found;
    pg::Scratch scratch;
    scratch.run([&] {
        pg::call([&] { LockRelationOid(mapping_.table, AccessShareLock); });
        for (const Oid leaf : leaves_of(mapping_.table)) {
            find_in(open(leaf), {std::string(tenant), std::string(item)}, found);
        }
    });
    scratch.close();
    return found;
}

void TableRows::find_in(Open leaf, const ItemName& name, std::vector<RowPlace>& found) {
    const Oid oid = RelationGetRelid(leaf.relation);
    const std::vector<UniqueKey> keys = unique_keys_of(oid);
    const auto usable = std::ranges::find_if(keys, [&](const UniqueKey& key) {
        return std::ranges::count(key.columns, mapping_.columns[kKeyColumn].name) > 0;
    });
    if (usable == keys.end()) {
        throw Error(sqlstate::kNotReady, concat(mapping_.describe(kKeyColumn), " has no unique index"),
                    "It is the key of a tracked table.");
    }
    Relation index = pg::call([&] { return index_open(usable->index, AccessShareLock); });
    std::vector<ScanKeyData> conditions;
    bool possible = true;
    for (int place = 0; place < std::ssize(usable->columns); ++place) {
        const bool is_key = usable->columns[place] == mapping_.columns[kKeyColumn].name;
        if (!is_key && usable->columns[place] != mapping_.columns[kTenantColumn].name) {
            continue;
        }
        const std::optional<Datum> value =
            is_key ? parsed_as(mapping_.columns[kKeyColumn].type, mapping_.key_in(name.item).value())
                   : parsed_as(mapping_.columns[kTenantColumn].type, name.tenant);
        possible = possible && value;
        ScanKeyData& condition = conditions.emplace_back();
        pg::call([&] {
            const Oid type = index->rd_opcintype[place];
            const Oid equals =
                get_opfamily_member(index->rd_opfamily[place], type, type, BTEqualStrategyNumber);
            ScanKeyEntryInitialize(&condition, 0, static_cast<AttrNumber>(place + 1), BTEqualStrategyNumber,
                                   InvalidOid, index->rd_indcollation[place], get_opcode(equals),
                                   value.value_or(0));
        });
    }
    if (possible) {
        Snapshot snapshot = take_snapshot();
        const auto count = static_cast<int>(conditions.size());
        IndexScanDesc scan =
            pg::call([&] { return pg::begin_index_scan(leaf.relation, index, snapshot, count); });
        pg::call([&] { index_rescan(scan, conditions.data(), count, nullptr, 0); });
        while (pg::call([&] { return index_getnext_slot(scan, ForwardScanDirection, leaf.slot); })) {
            // Equal values can have different texts, as 7 and 007 have.
            if (const TableRow row(mapping_, oid, leaf.slot); row.name() == name) {
                found.push_back(row.place());
            }
        }
        pg::call([&] {
            index_endscan(scan);
            UnregisterSnapshot(snapshot);
        });
    }
    pg::call([&] { index_close(index, NoLock); });
}

void TableRows::close() {
    for (const auto& [oid, leaf] : std::exchange(open_, {})) {
        pg::call([&leaf = leaf] {
            ExecDropSingleTupleTableSlot(leaf.slot);
            table_close(leaf.relation, NoLock);
        });
    }
    scratch_.close();
}

std::vector<UniqueKey> unique_keys_of(Oid table) {
    Relation relation = pg::call([&] { return table_open(table, AccessShareLock); });
    std::vector<UniqueKey> keys;
    for (const Oid oid : oids_in(pg::call([&] { return RelationGetIndexList(relation); }))) {
        Relation index = pg::call([&] { return index_open(oid, AccessShareLock); });
        const FormData_pg_index& form = *index->rd_index;
        const std::span attributes(form.indkey.values, form.indnkeyatts);
        if (form.indisunique && form.indisvalid && index->rd_rel->relam == BTREE_AM_OID &&
            std::ranges::count(attributes, 0) == 0 &&
            pg::call([&] { return RelationGetIndexPredicate(index); }) == NIL) {
            UniqueKey& key =
                *keys.insert(form.indisprimary ? keys.begin() : keys.end(), {oid, form.indisprimary, {}});
            for (const int16 attribute : attributes) {
                key.columns.emplace_back(
                    NameStr(TupleDescAttr(RelationGetDescr(relation), attribute - 1)->attname));
            }
        }
        pg::call([&] { index_close(index, AccessShareLock); });
    }
    pg::call([&] { table_close(relation, NoLock); });
    return keys;
}

}  // namespace tagging
