#include "service/upkeep/erasure.h"

#include "core/base/sorting.h"
#include "pg/notice.h"
#include "service/events/event_erasure.h"
#include "service/write/sweeps.h"
#include "storage/index/compaction.h"
#include "storage/tenants/move_notes.h"
#include "storage/tenants/routes.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

// A consumer may have read some of an item's events before they lost the name, and some after. So these
// items are restated too, although the actor may have nothing left on them.
std::vector<ItemNumber> scrub_events(Writer& writer, std::string_view actor) {
    std::vector<ItemNumber> items;
    std::string last_key;
    scrub_actor_from_events(writer, actor, [&](std::string_view key) {
        if (const auto item =
                key != std::exchange(last_key, key) ? writer.tables().items.find(key) : std::nullopt) {
            items.push_back(item->number);
        }
    });
    return items;
}

bool forget_as_creator(Writer& writer, std::string_view actor) {
    std::vector<Tag> created;
    writer.tables().tags.for_each([&](Tag& tag) {
        if (tag.created_by == actor) {
            created.push_back(std::move(tag));
        }
    });
    for (Tag& tag : created) {
        tag.created_by.reset();
        writer.save_tag(tag);
    }
    return !created.empty();
}

bool knows_actor(Reader& reader, std::string_view actor) {
    bool found = reader.index.count(reader.index.items_tagged_by(actor)) > 0 ||
                 has_rows_about_actor(reader.store, reader.tenant.id, actor);
    if (!found) {
        reader.tags.for_each([&](const Tag& tag) { found = found || tag.created_by == actor; });
    }
    return found || events_name_actor(reader.store, reader.tenant.name, actor);
}

int64_t forget(Writer& writer, std::string_view actor, bool delete_taggings) {
    std::vector<ItemNumber> items = scrub_events(writer, actor);
    std::ranges::copy(find_items(writer, [&](Reader& reader) { return reader.index.items_tagged_by(actor); }),
                      std::back_inserter(items));
    sort_unique(items);

    int64_t changed = 0;
    sweep_items(writer, items, {}, [&](ItemEdit& edit) {
        bool had_any = false;
        edit.revise([&](Tagging& tagging, const TagHead& /*unused*/) {
            if (tagging.actor != actor) {
                return true;
            }
            had_any = true;
            tagging.actor.reset();
            return !delete_taggings || edit.tracked().has_column_for(tagging.source);
        });
        edit.restate();
        changed += had_any ? 1 : 0;
    });
    if (forget_as_creator(writer, actor) || !items.empty()) {
        writer.emit({.kind = "actor_forgotten"});
    }
    erase_rows_about_actor(writer.store(), writer.tenant().id, actor);
    note_forgotten_actor(writer.store(), writer.tenant(), actor);
    writer.flush();
    empty_log(writer.store(), writer.tenant().id);
    return changed;
}

// Whoever erases a customer's data should hear that some of it is still there.
void warn_of_tracked_rows(Writer& writer) {
    const auto tables = tracked_tables();
    for (const SharedMapping& table : *tables) {
        bool has_rows = false;
        if (table->reaches(writer.tenant().name)) {
            writer.tables().items.for_each_of_type(table->item_type, [&](const ItemHead& item) {
                has_rows = has_rows || table->key_in(item.key);
            });
        }
        if (has_rows) {
            pg::warning(Error(
                sqlstate::kHasDependents,
                concat("tenant ", in_quotes(writer.tenant().name), " still has rows in ", table->describe()),
                "Searches miss them until they change or tagging.track is called again."));
        }
    }
}

void erase_whole_tenant(Writer& writer) {
    drop_events_of_tenant(writer);
    erase_tenant(writer.store(), writer.tenant());
}

}  // namespace

int64_t forget_actor(std::string_view tenant, std::string_view actor, bool delete_taggings) {
    if (!sweep_has_work(tenant, Right::Write, [&](Reader& reader) { return knows_actor(reader, actor); })) {
        return 0;
    }
    int64_t changed = 0;
    write_tenant(tenant, Right::Write, Hold::Sweep, IfMissing::Skip,
                 [&](Writer& writer) { changed = forget(writer, actor, delete_taggings); });
    return changed;
}

bool delete_tenant(std::string_view tenant) {
    return write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Skip, [](Writer& writer) {
        warn_of_tracked_rows(writer);
        erase_whole_tenant(writer);
        writer.emit({.kind = "tenant_deleted"});
    });
}

bool erase_moved_tenant(std::string_view tenant) {
    bool erased = false;
    write_tenant(tenant, Right::Curate, Hold::Move, IfMissing::Skip, [&](Writer& writer) {
        const Presence presence = writer.tenant().presence;
        // Only the router knows whether this has become the one copy that counts.
        if (presence == Presence::Arriving && !call_is_routed()) {
            throw Error(sqlstate::kInUse, concat("tenant ", in_quotes(tenant), " is being moved"),
                        "The router may already send its calls here.", "Finish the move with move_tenant.");
        }
        erased = presence == Presence::Away || presence == Presence::Arriving;
        if (erased) {
            erase_whole_tenant(writer);
        }
    });
    return erased;
}

}  // namespace tagging
