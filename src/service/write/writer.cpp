#include "service/write/writer.h"

#include "core/base/utf8.h"
#include "core/names/name.h"
#include "storage/index/compaction.h"
#include "storage/index/entries.h"
#include "storage/outbox/outbox.h"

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

pg::Where key_of(const Name& name) {
    return pg::Where().is(name.tenant, name.identity, name.pin);
}

}  // namespace

TypedName::TypedName(std::string_view name)
    : spelling(trim_name(name)), slug(slug_of(name)), identity(identity_of(slug)) {}

Writer::Writer(pg::Store& store, Tenant tenant) : store_(store), tenant_(std::move(tenant)) {}

const Settings& Writer::settings() {
    if (!settings_) {
        settings_ = settings_of(store_, tenant_.id);
    }
    return *settings_;
}

void Writer::check_tag_length(std::string_view slug) {
    const auto limit = static_cast<size_t>(settings().max_tag_length.value());
    if (const size_t length = character_count(slug); length > limit) {
        throw Error(sqlstate::kTooLong, concat("tag ", in_quotes(slug), " is too long"),
                    concat("It has ", length, " characters, and the tenant allows ", limit, "."),
                    "tagging.configure can raise max_tag_length.");
    }
}

void Writer::check_new_tag(const TypedName& name) {
    check_tag_length(name.slug);
    policy_.check_not_blocked(name.identity, name.spelling);
}

Writer::Found Writer::find_or_create_tag(const TypedName& name, Tag draft) {
    for (;;) {
        if (const TagHead* found = vocabulary_.find(name.identity, name.spelling)) {
            return {*found, false};
        }
        check_new_tag(name);
        Name own_name{{}, tenant_.id, name.identity, {}, 0, std::string(name.spelling)};
        const bool created = store_.insert_if_absent<Name>(tenant_.id, key_of(own_name), [&] {
            draft.tenant = tenant_.id;
            draft.id = own_name.tag = next_number<Tag>(store_, tenant_.id);
            draft.slug = name.slug;
            draft.name = draft.name.empty() ? own_name.spelling : draft.name;
            draft.created_at = current_time();
            store_.insert(draft);
            index_tag(changes(), draft);
            insert_name(own_name);
        });
        if (created) {
            return {vocabulary_.remember(static_cast<TagHead&&>(draft)), true};
        }
    }
}

Tag Writer::load_tag(TagId id) {
    return store_.find<Tag>(pg::Where().is(tenant_.id, id)).value();
}

void Writer::save_tag(Tag& tag) {
    const Tag stored = load_tag(tag.id);
    index_tag(changes(), stored);
    index_tag(changes(), tag);
    tag.place = stored.place;
    store_.update(tag);
    forget_vocabulary();
}

void Writer::insert_name(Name& name) {
    store_.insert(name);
    index_name(changes(), name, Sign::Add);
}

bool Writer::add_name(Name name) {
    if (name.pin.size() > kMaxPinBytes) {
        throw Error(sqlstate::kTooLong, concat("spelling ", in_quotes(name.spelling), " is too long to pin"),
                    concat("It has ", name.pin.size(), " bytes, and the limit is ", kMaxPinBytes, "."));
    }
    if (!name.is_synonym) {
        policy_.check_not_blocked(name.identity, name.spelling);
    }
    name.tenant = tenant_.id;
    while (!store_.find<Name>(key_of(name))) {
        if (store_.insert_if_absent<Name>(tenant_.id, key_of(name), [&] { insert_name(name); })) {
            forget_vocabulary();
            return true;
        }
    }
    return false;
}

void Writer::drop_name(const Name& name) {
    store_.erase(name);
    index_name(changes(), name, Sign::Remove);
    forget_vocabulary();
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

void require_writable() {
    pg::call([] { PreventCommandIfReadOnly("a tagging write"); });
}

bool write_tenant(std::string_view tenant, Right right, Hold hold, IfMissing if_missing,
                  const std::function<void(Writer&)>& write) {
    require_right(right, tenant);
    require_writable();
    pg::Store store(pg::Access::Write);
    std::optional<Tenant> held = hold_tenant(store, tenant, hold, if_missing);
    const bool exists = held.has_value();
    if (exists) {
        Writer writer(store, std::move(*held));
        write(writer);
        writer.flush();
    }
    store.close();
    return exists;
}

}  // namespace tagging
