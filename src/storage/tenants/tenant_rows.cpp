#include "storage/tenants/tenant_rows.h"

#include "core/index/lists.h"
#include "storage/index/blocks.h"
#include "storage/index/compaction.h"
#include "storage/tables/tenant_tables.h"
#include "storage/tenants/move_notes.h"

namespace tagging {
namespace {

// The primary key of each starts with the tenant.
template <typename... Rows>
struct Tables {
    static void for_each(auto visit) { (visit(Rows{}), ...); }
};

using SourceTables = Tables<Settings, TagHead, Name, ItemHead, DeletedNumber, Merge, Implication, BlockedName,
                            AllowedTag, Group, RateBucket, Flag, FlaggedTag>;
using IndexTables = Tables<StoredBlock, LogEntry, IndexState>;

// Upkeep deletes old ones without holding their tenant.
void erase_rate_buckets(pg::Store& store, const pg::Where& where) {
    while (const auto bucket = store.find_and_lock<RateBucket>(where, LockTupleExclusive)) {
        store.erase(*bucket);
        store.advance();
    }
}

}  // namespace

std::vector<std::string_view> source_tables() {
    std::vector<std::string_view> names;
    SourceTables::for_each([&]<typename Row>(const Row&) { names.emplace_back(Row::kTable.table.name()); });
    return names;
}

void erase_tenant(pg::Store& store, const Tenant& tenant) {
    store.watch_writes({});
    drop_index(store, tenant.id);
    store.see_latest();
    erase_rate_buckets(store, pg::Where().is(tenant.id));
    SourceTables::for_each(
        [&]<typename Row>(const Row&) { store.erase_all<Row>(pg::Where().is(tenant.id)); });
    store.erase_all<MoveNote>(pg::Where().is(tenant.id));
    store.refresh();
    store.erase(tenant);
}

void erase_rows_about_tag(pg::Store& store, TenantId tenant, TagId tag) {
    store.see_latest();
    Tables<AllowedTag, Flag, FlaggedTag>::for_each(
        [&]<typename Row>(const Row&) { store.erase_all<Row>(pg::Where().is(tenant, tag)); });
    store.refresh();
}

void erase_rows_about_actor(pg::Store& store, TenantId tenant, std::string_view actor) {
    store.see_latest();
    erase_rate_buckets(store, pg::Where().is(tenant, actor));
    store.scan<Flag>(pg::Where().is(tenant), [&](const Flag& flag) {
        if (flag.actor == actor) {
            store.erase(flag);
        }
    });
    store.refresh();
}

bool has_rows_about_actor(pg::Store& store, TenantId tenant, std::string_view actor) {
    bool found = store.find<RateBucket>(pg::Where().is(tenant, actor)).has_value();
    store.scan<Flag>(pg::Where().is(tenant),
                     [&](const Flag& flag) { return !(found = found || flag.actor == actor); });
    const std::string list = actor_list(stable_hash(actor));
    store.scan<LogEntry>(pg::Where().is(tenant), [&](const LogEntry& entry) {
        check_block(entry.bytes, entry.checksum);
        FragmentReader fragments(entry.bytes);
        for (Fragment fragment; !found && fragments.next(fragment);) {
            found = fragment.list == list;
        }
        return !found;
    });
    return found;
}

void copy_rows_about_tag(pg::Store& store, TenantId tenant, TagId from, TagId into) {
    const auto copy = [&]<typename Row>(std::string Row::*key) {
        for (Row& row : store.all<Row>(pg::Where().is(tenant, from))) {
            row.tag = into;
            if (!store.find<Row>(pg::Where().is(tenant, into, row.*key))) {
                store.insert(row);
            }
        }
    };
    copy(&AllowedTag::item_type);
    copy(&Flag::actor);
}

void find_orphans(pg::Store& store, const std::function<void(std::string_view, TenantId)>& visit) {
    const auto check = [&]<typename Row>(const Row&) {
        for (auto row = store.find<Row>(pg::Where()); row;
             row = store.find<Row>(pg::Where().after(row->tenant))) {
            const bool is_default = std::same_as<Row, Settings> && row->tenant == Settings::kDefaults;
            if (!is_default && !store.find<Tenant>(pg::Where().is(row->tenant))) {
                visit(Row::kTable.table.name(), row->tenant);
            }
        }
    };
    SourceTables::for_each(check);
    IndexTables::for_each(check);
}

}  // namespace tagging
