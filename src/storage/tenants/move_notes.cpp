#include "storage/tenants/move_notes.h"

#include "pg/row_key.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

// The id is drawn after the write. So a row that gives up a unique value is noted before one that takes it.
void add_note(pg::Store& store, MoveNote& note) {
    store.in_turn<MoveNote>(note.tenant, [&] {
        note.id = store.highest_number<MoveNote>(note.tenant) + 1;
        store.insert(note);
    });
}

}  // namespace

void note_writes_for_move(pg::Store& store, const Tenant& tenant) {
    if (tenant.presence != Presence::Copying) {
        return;
    }
    store.relation<MoveNote>().prepare_to_write();
    store.watch_writes([&store, id = tenant.id, parts = source_tables(), last = MoveNote()](
                           const pg::OpenRelation& table, ItemPointerData place) mutable {
        const std::string_view part = table.name().table.name();
        if (std::ranges::find(parts, part) == parts.end()) {
            return;
        }
        pg::RowKey key = pg::key_of_row(table.oid(), place);
        // An update names its row twice. The second counts only if a batch must allow for its size.
        if (part != last.part || key.json != last.key ||
            key.row_bytes > static_cast<size_t>(last.bytes) + BLCKSZ) {
            last = {{}, id, static_cast<int32_t>(key.row_bytes), 0, std::string(part), std::move(key.json)};
            add_note(store, last);
        }
    });
}

void note_forgotten_actor(pg::Store& store, const Tenant& tenant, std::string_view actor) {
    if (tenant.presence == Presence::Copying) {
        MoveNote note{{}, tenant.id, 0, 0, "forgotten", std::string(actor)};
        add_note(store, note);
    }
}

}  // namespace tagging
