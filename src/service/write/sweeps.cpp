#include "service/write/sweeps.h"

namespace tagging {
namespace {

// In items and taggings. It is large because each flush rewrites blocks all over the index.
constexpr size_t kWorkPerFlush = 200'000;

// Many items have most of a vocabulary's tags between them, and one scan reads those faster than a look-up
// each.
void read_tags_ahead(Writer& writer, size_t items) {
    constexpr size_t kFewestItems = 10'000;
    if (items >= kFewestItems) {
        writer.tables().tags.for_each([&](Tag& tag) {
            writer.vocabulary().remember(static_cast<TagHead&&>(tag));
            return --items > 0;
        });
    }
}

std::vector<ItemNumber> items_in_scope(Writer& writer, std::string_view scope) {
    return find_items(writer, [&](Reader& reader) { return reader.index.items_in_scope(scope); });
}

// The index has named the item, but only its row can say that it is right to move or delete it.
ItemEdit& checked_to_be_in(std::string_view scope, ItemEdit& edit) {
    if (edit.item().scope != scope) {
        fail_on_corrupt_index();
    }
    return edit;
}

bool has_items_in(Reader& reader, std::string_view scope) {
    return reader.index.count(reader.index.items_in_scope(scope)) > 0;
}

}  // namespace

bool sweep_has_work(std::string_view name, Right right, const std::function<bool(Reader&)>& finds_work) {
    require_right(right, name);
    require_writable();
    pg::Store store(pg::Access::Write);
    const auto look = [&] {
        const std::optional<Tenant> tenant = find_tenant(store, name);
        // What to do about any other tenant is for the sweep to say.
        bool found = true;
        if (tenant && tenant->takes_writes() &&
            index_state_of(store, tenant->id).value_or(IndexState()).format == kIndexFormat) {
            read_tenant(store, name, [&](Reader& reader) { found = finds_work(reader); });
        }
        return found;
    };
    bool found = look();
    if (!found && pg::snapshot_is_fixed()) {
        store.see_latest();
        found = look();
    }
    store.close();
    return found;
}

std::vector<ItemNumber> find_items(Writer& writer, const std::function<ItemSet(Reader&)>& select,
                                   size_t limit) {
    writer.flush();
    writer.store().advance();
    std::vector<ItemNumber> items;
    read_tenant(writer.store(), writer.tenant().name, [&](Reader& reader) {
        reader.index.ascend(select(reader), 0, [&](ItemNumber item) {
            items.push_back(item);
            return items.size() < limit;
        });
    });
    return items;
}

int64_t sweep_items(Writer& writer, std::span<const ItemNumber> items, Actor actor,
                    const std::function<void(ItemEdit&)>& edit) {
    read_tags_ahead(writer, items.size());
    // Locking a row is what makes an older snapshot fail with 40001.
    const bool locks = !writer.tenant().is_alone || pg::snapshot_is_fixed();
    ItemTable& table = writer.tables().items;
    size_t work = 0;
    for (const ItemNumber item : items) {
        pg::check_for_interrupts();
        edit_locked_item(writer, locks ? table.lock(item) : table.find(item), actor, [&](ItemEdit& editing) {
            work += 1 + editing.taggings().size();
            edit(editing);
        });
        if (work >= kWorkPerFlush) {
            writer.flush();
            work = 0;
        }
    }
    return std::ssize(items);
}

int64_t move_scope(std::string_view tenant, std::string_view from, std::string_view into, Actor actor) {
    if (!sweep_has_work(tenant, Right::Write,
                        [&](Reader& reader) { return from != into && has_items_in(reader, from); })) {
        return 0;
    }
    int64_t count = 0;
    write_tenant(tenant, Right::Write, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        const std::vector<ItemNumber> items = items_in_scope(writer, from);
        if (items.empty() || from == into) {
            return;
        }
        note_use_of_scopes(writer.store(), writer.tenant());
        count = sweep_items(writer, items, actor,
                            [&](ItemEdit& edit) { checked_to_be_in(from, edit).move_to(into); });
        JsonObject detail;
        detail.add("from_scope", scope_or_null(from)).add("scope", scope_or_null(into));
        writer.emit({.kind = "scope_moved", .actor = actor, .detail = detail.text()});
    });
    return count;
}

int64_t delete_scope(std::string_view tenant, std::string_view scope, Actor actor) {
    if (scope.empty()) {
        throw Error(sqlstate::kBadArgument, "scope must not be empty",
                    "That would delete every item with no scope.",
                    "To do so, first give them a scope with tagging.move_scope.");
    }
    if (!sweep_has_work(tenant, Right::Write, [&](Reader& reader) { return has_items_in(reader, scope); })) {
        return 0;
    }
    int64_t count = 0;
    write_tenant(tenant, Right::Write, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        count = sweep_items(writer, items_in_scope(writer, scope), actor,
                            [&](ItemEdit& edit) { checked_to_be_in(scope, edit).erase(); });
        if (count > 0) {
            writer.emit(
                {.kind = "scope_deleted", .actor = actor, .detail = JsonObject().add("scope", scope).text()});
        }
    });
    return count;
}

}  // namespace tagging
