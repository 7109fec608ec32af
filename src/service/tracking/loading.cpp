#include "service/tracking/loading.h"

#include <algorithm>

#include "service/tracking/pairing.h"
#include "service/tracking/table_changes.h"
#include "service/tracking/tenant_batch.h"

namespace tagging {
namespace {

void scan_latest(const Mapping& mapping, Oid relation, const TableRows::Visit& visit) {
    TableRows rows(mapping, TableRows::Sight::Latest);
    rows.scan(relation, visit);
    rows.close();
}

void add_latest_items(Pairing& pairing, const Mapping& mapping) {
    pg::Store store(pg::Access::Read);
    store.see_latest();
    pairing.add_items(store, mapping);
    store.close();
}

void add_named_row(Pairing& pairing, const std::optional<ItemName>& name, const TableRow& row) {
    if (name) {
        pairing.add_row(*name, row.place());
    }
}

void remove_unpaired(Pairing& pairing, TableChanges& changes, bool check_keys) {
    pairing.for_each_tenant([&](const std::string& tenant, const Pairing::Next& next) {
        while (const Pairing::Pair* pair = next()) {
            if (pair->rows.empty()) {
                changes.remove(ItemName{tenant, pair->item});
            } else if (check_keys && pair->rows.size() > 1) {
                fail_on_repeated_key(changes.mapping(), pair->item);
            }
        }
    });
}

bool name_alike(const Mapping& one, const Mapping& other) {
    const auto naming = [](const Mapping& mapping) {
        return std::tie(mapping.item_type, mapping.tenant, mapping.columns[kKeyColumn].name,
                        mapping.columns[kTenantColumn].name);
    };
    return naming(one) == naming(other);
}

std::vector<std::string> fields_left_out(const Mapping& previous, const Mapping& mapping) {
    std::vector<std::string> names;
    for (const MappedColumn& column : previous.fields()) {
        if (!mapping.column_of_field(column.field)) {
            names.push_back(column.field);
        }
    }
    return names;
}

}  // namespace

void load_table(const SharedMapping& mapping, const SharedMapping& previous) {
    const bool renames = previous && !name_alike(*previous, *mapping);
    TableChanges changes(mapping);
    Pairing pairing;
    Pairing old_pairing;
    scan_latest(*mapping, mapping->table, [&](const TableRow& row) {
        const std::optional<ItemName> old_name = renames ? row.as_mapped_by(*previous).name() : std::nullopt;
        changes.load(row, RowChange::Kind::Loaded, old_name);
        add_named_row(pairing, row.name(), row);
        add_named_row(old_pairing, old_name, row);
    });
    // An item that moves is taken before it could be removed here, since removals keep their order.
    if (renames) {
        add_latest_items(old_pairing, *previous);
        remove_unpaired(old_pairing, changes, false);
    }
    add_latest_items(pairing, *mapping);
    remove_unpaired(pairing, changes, true);
    changes.check_removals(false);
    // A direct write that is under way could otherwise slip past the new mapping.
    changes.write(Hold::Sweep, previous ? fields_left_out(*previous, *mapping) : std::vector<std::string>());
}

void load_rows_of(const SharedMapping& mapping, Oid partition) {
    TableChanges changes(mapping);
    scan_latest(*mapping, partition,
                [&](const TableRow& row) { changes.load(row, RowChange::Kind::Inserted); });
    changes.write();
}

void remove_items_of(const SharedMapping& mapping, Oid partition) {
    TableChanges changes(mapping);
    scan_latest(*mapping, partition, [&](const TableRow& row) { changes.remove(row.name()); });
    changes.check_removals(false);
    changes.write();
}

// The items come first, so that a row that is inserted meanwhile is not missed.
void remove_items_without_rows(const SharedMapping& mapping) {
    TableChanges changes(mapping);
    Pairing pairing;
    add_latest_items(pairing, *mapping);
    scan_latest(*mapping, mapping->table,
                [&](const TableRow& row) { add_named_row(pairing, row.name(), row); });
    remove_unpaired(pairing, changes, false);
    changes.check_removals(true);
    changes.write();
}

void remove_all_items(const SharedMapping& mapping) {
    TableChanges changes(mapping);
    Pairing pairing;
    add_latest_items(pairing, *mapping);
    remove_unpaired(pairing, changes, false);
    changes.check_removals(false);
    changes.write();
}

}  // namespace tagging
