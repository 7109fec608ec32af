#include "service/tracking/table_changes.h"

#include "service/tracking/tenant_batch.h"

namespace tagging {
namespace {

// A nested statement can give a key to a new row before the outer one's triggers tell that the old row has
// gone. Once a new row has found its item there, this transaction therefore checks each removal.
bool met_taken_key = false;

void put_in_order(std::string& key, int64_t number) {
    put_big_endian(key, static_cast<uint64_t>(number) ^ uint64_t{1} << 63);
}

ItemName checked_name_of(const Mapping& mapping, const TableRow& row) {
    std::optional<ItemName> name = row.name();
    if (!name) {
        const std::optional<std::string> key = row.text(kKeyColumn);
        if (key && key->find(':') != std::string::npos) {
            throw Error(
                sqlstate::kBadArgument, concat(mapping.describe(kKeyColumn), " must not contain a colon"),
                concat("It is the key_column, and the item_id of ", in_quotes(*key),
                       " would be only what follows the last colon."),
                "Give another key_column, such as a stored generated column that replaces the colons.");
        }
        const ColumnRole role = key ? kTenantColumn : kKeyColumn;
        throw Error(sqlstate::kMissingValue, concat(mapping.describe(role), " must not be null"),
                    concat("It is the ", kRoleNames[role], " of a tracked table."));
    }
    check_tenant(name->tenant);
    check_item_key(name->item);
    return std::move(*name);
}

// A transaction that keeps one snapshot must not pass over a tenant that was created since.
void require_tenant_to_be_missing(std::string_view tenant) {
    if (pg::snapshot_is_fixed()) {
        pg::Store store(pg::Access::Read);
        store.see_latest();
        if (find_tenant(store, tenant)) {
            pg::fail_on_concurrent_update();
        }
        store.close();
    }
}

// Its items have gone with it, and the rows that it has left behind must be deletable.
bool has_moved_away(std::string_view name) {
    pg::Store store(pg::Access::Read);
    const std::optional<Tenant> tenant = find_tenant(store, name);
    store.close();
    return tenant && tenant->presence == Presence::Away;
}

}  // namespace

std::string TableChanges::next_in_order() {
    std::string order;
    put_big_endian(order, count_++);
    return order;
}

void TableChanges::add(std::string_view key, const RowChange& change) {
    change.pack(packed_);
    changes_.add(key, packed_);
}

void TableChanges::add(const std::optional<ItemName>& old_name, const TableRow& row, RowChange change,
                       std::string_view order) {
    ItemName name;
    if (!Refusals(*mapping_).attempt({}, [&] { name = checked_name_of(*mapping_, row); })) {
        remove(old_name);
        return;
    }
    change.place = row.place();
    change.item = name.item;
    if (change.kind == RowChange::Kind::Updated && old_name != name) {
        change.kind = RowChange::Kind::Inserted;
        change.columns = kAllColumns;
    }
    std::string key = key_in_tenant(name.tenant, {});
    if (mapping_->has(kCreatedColumn)) {
        put_in_order(key, change.kind == RowChange::Kind::Updated ? 0 : row.created_at().value_or(INT64_MAX));
    }
    key += order;
    if (!old_name || old_name == name) {
        add(key, change);
        return;
    }
    std::string move;
    put_text(move, old_name->item);
    put_text(move, key);
    change.pack(packed_);
    removals_.add(key_in_tenant(old_name->tenant, next_in_order()), move + packed_);
}

void TableChanges::insert(const TableRow& row, std::string_view carried) {
    add({}, row, {.kind = RowChange::Kind::Inserted, .carried = carried}, next_in_order());
}

void TableChanges::load(const TableRow& row, RowChange::Kind kind, const std::optional<ItemName>& old_name) {
    const std::string key = row.text(kKeyColumn).value_or("");
    std::string order;
    if (int64_t number = 0; !mapping_->columns[kKeyColumn].is_text &&
                            std::from_chars(key.data(), key.data() + key.size(), number).ec == std::errc() &&
                            mapping_->columns[kKeyColumn].type != UUIDOID) {
        put_in_order(order, number);
    }
    ++count_;
    add(old_name, row, {kind}, order + key);
}

void TableChanges::update(const std::optional<ItemName>& old_name, const TableRow& row, ColumnSet columns) {
    add(old_name, row, {RowChange::Kind::Updated, {}, columns}, next_in_order());
}

void TableChanges::remove(const std::optional<ItemName>& name) {
    // A replica can have rows whose names no item could have.
    if (name && name->tenant.size() <= kMaxKeyBytes) {
        packed_.clear();
        put_text(packed_, name->item);
        removals_.add(key_in_tenant(name->tenant, next_in_order()), packed_);
    }
}

void TableChanges::write_removals(const std::string& tenant, Hold hold, TableChanges& later) {
    const auto take_all = [&](Writer* writer) {
        for (; is_at_tenant(removals_, tenant); removals_.advance()) {
            ByteReader removal(removals_.current().value, fail_on_damaged_change);
            const std::string_view item = removal.text();
            const std::string_view destination = removal.done() ? "" : removal.text();
            std::string carried;
            const auto erase = [&](ItemEdit& edit) {
                if (!destination.empty() && !edit.is_new()) {
                    const bool stays = destination.substr(0, destination.find('\0')) == tenant;
                    carried = CarriedItem::pack(*writer, edit, *mapping_, !stays);
                } else if (removed_item_ != nullptr && !edit.is_new()) {
                    *removed_item_ = CarriedItem::pack(*writer, edit, *mapping_, false);
                }
                edit.erase();
            };
            if (writer != nullptr) {
                // An attempt to create it meets an item that the snapshot does not show.
                edit_item(*writer, item, {}, IfMissing::Create, erase);
            }
            if (!destination.empty()) {
                RowChange arrival = RowChange::unpack(removal.rest());
                arrival.carried = carried;
                add(destination, arrival);
            }
            if (checks_removals_.value_or(met_taken_key)) {
                later.add(key_in_tenant(tenant, later.next_in_order()), {.item = item});
            }
        }
    };
    if (has_moved_away(tenant)) {
        take_all(nullptr);
    } else if (!write_tenant_unchecked(tenant, hold, IfMissing::Skip, [&](Writer& writer) {
                   writer.speak_for_tracked_tables();
                   take_all(&writer);
               })) {
        require_tenant_to_be_missing(tenant);
        take_all(nullptr);
    }
}

void TableChanges::write(Hold hold, std::span<const std::string> fields_to_unset) {
    if (count_ == 0) {
        return;
    }
    TableChanges later(mapping_);
    for_each_tenant_in(removals_, [&](const std::string& tenant) { write_removals(tenant, hold, later); });
    removals_.close();

    for_each_tenant_in(changes_, [&](const std::string& tenant) {
        TenantBatch::Findings findings{[&](const RowChange& change) {
            later.add(key_in_tenant(tenant, later.next_in_order()), change);
        }};
        TableRows rows(*mapping_, TableRows::Sight::Latest);
        TenantBatch batch(*mapping_, rows, tenant, findings);
        for (; is_at_tenant(changes_, tenant); changes_.advance()) {
            batch.add(RowChange::unpack(changes_.current().value));
        }
        batch.write(hold, fields_to_unset);
        rows.close();
        met_taken_key |= findings.met_taken_key;
    });
    changes_.close();
    later.write(hold, fields_to_unset);
}

void forget_taken_keys() {
    met_taken_key = false;
}

}  // namespace tagging
