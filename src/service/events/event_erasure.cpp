#include "service/events/event_erasure.h"

#include "storage/outbox/outbox.h"

namespace tagging {
namespace {

// `change` locks and rewrites or erases each row that is `affected`. Only pruning can come between.
void revise_rows(Writer& writer, const std::function<bool(const OutboxRow&)>& affected,
                 const std::function<void(OutboxRow&)>& change) {
    writer.flush();
    pg::Store& store = writer.store();
    // A write that left the index alone can have committed since a fixed snapshot was taken.
    store.see_latest();
    for (const int64_t id : outbox_ids_of(store, writer.tenant().name)) {
        const pg::Where where = pg::Where().is(id);
        std::optional<OutboxRow> row = store.find<OutboxRow>(where);
        if (row && row->tenant == writer.tenant().name && affected(*row) &&
            (row = store.find_and_lock<OutboxRow>(where, LockTupleExclusive))) {
            change(*row);
        }
    }
    store.refresh();
}

std::string without_actor(std::string_view packed, std::string_view actor) {
    EventPacker packer;
    unpack_events(packed, [&](Event event) {
        if (event.actor == actor) {
            event.actor.reset();
        }
        if (event.tagging && event.tagging->added_by == actor) {
            event.tagging->added_by.reset();
        }
        packer.add(event);
    });
    return packer.packed();
}

}  // namespace

void scrub_actor_from_events(Writer& writer, std::string_view actor,
                             const std::function<void(std::string_view)>& on_item) {
    revise_rows(
        writer,
        [&](const OutboxRow& row) {
            return row.events.find(actor) != std::string::npos &&
                   without_actor(row.events, actor) != row.events;
        },
        [&](OutboxRow& row) {
            unpack_events(row.events, [&](const Event& event) {
                if (event.tagging && event.tagging->added_by == actor) {
                    on_item(event.item.value());
                }
            });
            row.events = without_actor(row.events, actor);
            writer.store().update(row);
        });
}

void drop_events_of_tenant(Writer& writer) {
    revise_rows(
        writer, [](const OutboxRow&) { return true; }, [&](OutboxRow& row) { writer.store().erase(row); });
}

}  // namespace tagging
