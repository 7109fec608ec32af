#include "service/write/writer.h"

#include "service/read/taggings.h"
#include "storage/index/compaction.h"
#include "storage/index/entries.h"
#include "storage/outbox/outbox.h"
#include "storage/tracked/mapping.h"

extern "C" {
#include <tcop/utility.h>
}

namespace tagging {
namespace {

// For the tenant and the events of a row that fills a page. More would be compressed. Less would leave gaps,
// and each later write that went into one would log the whole page.
constexpr size_t kOutboxRowRoom = 8104;

// With the longest identity, this still fits in an index entry.
constexpr size_t kMaxPinBytes = 1500;

}  // namespace

Writer::Found Writer::find_or_create_tag(const TypedName& name, Tag draft) {
    for (;;) {
        if (const TagHead* found = vocabulary_.find(name.identity, name.spelling)) {
            return {*found, false};
        }
        if (const TagHead* created = create_tag(name, draft)) {
            return {*created, true};
        }
    }
}

const TagHead* Writer::create_tag(const TypedName& name, Tag& draft) {
    policy_.check_new_tag(name);
    Name own_name{{}, tenant_.id, name.identity, {}, 0, std::string(name.spelling)};
    draft.slug = name.slug;
    draft.name = draft.name.empty() ? own_name.spelling : draft.name;
    draft.created_at = current_time();
    if (!tables_.tags.insert_if_absent(own_name, &draft)) {
        return nullptr;
    }
    index_tag(changes(), draft);
    index_name(changes(), own_name, Sign::Add);
    if (draft.state == TagState::Pending) {
        emit_about_tag(*this, "tag_queued", draft, draft.created_by, JsonObject().add("cause", "new"));
    }
    return &vocabulary_.remember(static_cast<const TagHead&>(draft));
}

void Writer::save_tag(Tag& tag) {
    const Tag stored = load_tag(tag.id);
    index_tag(changes(), stored);
    index_tag(changes(), tag);
    tag.place = stored.place;
    tables_.tags.update(tag);
    forget_vocabulary();
}

bool Writer::add_name(Name name) {
    if (!name.pin.empty()) {
        check_pin(name.spelling);
    }
    if (!name.is_synonym) {
        policy_.check_not_blocked(name.identity, name.spelling);
    }
    note_name(name);
    while (!tables_.tags.find_name(name.identity, name.pin)) {
        if (tables_.tags.insert_if_absent(name)) {
            index_name(changes(), name, Sign::Add);
            forget_vocabulary();
            return true;
        }
    }
    return false;
}

void Writer::drop_name(const Name& name) {
    note_name(name);
    tables_.tags.erase(name);
    index_name(changes(), name, Sign::Remove);
    forget_vocabulary();
}

void Writer::note_name(const Name& name) {
    if (!tenant_.is_new && !tables_with_tags_of(tenant_.name).empty()) {
        redirections_.note_name(vocabulary_, name);
    }
}

void Writer::hold_alone() {
    const HeldTenant held = hold_tenant(store_, tenant_.name, Hold::Sweep, IfMissing::Skip).value();
    static_cast<Tenant&>(tenant_) = static_cast<const Tenant&>(held);
}

void Writer::forget_vocabulary() {
    store_.advance();
    vocabulary_.forget();
}

void Writer::emit(const Event& event) {
    if (silent_) {
        return;
    }
    events_.add(event);
    if (tenant_.name.size() + events_.packed().size() + events_.largest() > kOutboxRowRoom) {
        flush_events();
    }
}

// The id is drawn while the items are locked, which keeps each item's events in order.
void Writer::flush_events() {
    if (events_.count() == 0) {
        return;
    }
    append_to_outbox(store_, tenant_.name, current_time(), events_);
    events_.clear();
}

void Writer::flush() {
    policy_.flush();
    flush_events();
    record_changes(store_, tenant_.id, changes_);
}

void check_pin(std::string_view spelling) {
    if (const size_t bytes = spelling_key_of(spelling).size(); bytes > kMaxPinBytes) {
        throw Error(sqlstate::kTooLong, concat("spelling ", in_quotes(spelling), " is too long to pin"),
                    concat("It has ", bytes, " bytes, and the limit is ", kMaxPinBytes, "."));
    }
}

void require_writable() {
    pg::call([] { PreventCommandIfReadOnly("a tagging write"); });
}

bool write_tenant(std::string_view tenant, Right right, Hold hold, IfMissing if_missing,
                  const std::function<void(Writer&)>& write) {
    require_right(right, tenant);
    return write_tenant_unchecked(tenant, hold, if_missing, write);
}

bool write_tenant_unchecked(std::string_view tenant, Hold hold, IfMissing if_missing,
                            const std::function<void(Writer&)>& write) {
    require_writable();
    pg::Store store(pg::Access::Write);
    std::optional<HeldTenant> held = hold_tenant(store, tenant, hold, if_missing);
    const bool exists = held.has_value();
    if (exists) {
        Writer writer(store, std::move(*held));
        write(writer);
        writer.flush();
    }
    store.close();
    return exists;
}

void emit_about_tag(Writer& writer, std::string_view kind, const Tag& tag, Actor actor, JsonObject detail) {
    detail.add("tag_id", tag.id).add("name", tag.name).add("state", state_name(tag));
    detail.add("description", tag.description).add("color", tag.color);
    detail.add("listed", tag.listed).add("archived", tag.archived);
    writer.emit({.kind = kind, .tag = tag.slug, .actor = actor, .detail = detail.text()});
}

}  // namespace tagging
