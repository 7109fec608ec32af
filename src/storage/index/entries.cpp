#include "storage/index/entries.h"

#include <algorithm>

#include "core/base/sorting.h"
#include "core/index/chunk.h"
#include "core/names/name.h"
#include "storage/index/completions.h"

namespace tagging {
namespace {

// A record is a key or a slug, a NUL, a byte of flags, and then an item's scope or a tag's name.
constexpr uint8_t kNeverZero = 0x80;
constexpr uint8_t kRestricted = 1;
constexpr uint8_t kStateBits = 3;
constexpr uint8_t kArchived = 4;
constexpr uint8_t kListed = 8;

struct Record {
    std::string_view head;
    unsigned flags;
    std::string_view rest;

    static Record in(std::string_view bytes) {
        const size_t end = bytes.find('\0');
        if (end == std::string_view::npos || end + 1 == bytes.size()) {
            fail_on_corrupt_index();
        }
        return {bytes.substr(0, end), static_cast<uint8_t>(bytes[end + 1]), bytes.substr(end + 2)};
    }

    void add_to(Changes& changes, ListKind kind, int32_t number) const {
        static std::string bytes;
        bytes.assign(head).append({'\0', static_cast<char>(flags | kNeverZero)}).append(rest);
        changes.add_text(kind, number, bytes);
    }
};

void index_number(Changes& changes, ItemNumber item, FieldId field, int64_t value) {
    changes.add(ListKind::FieldColumn, column_number(field, chunk_of(item)), {item, value});
    changes.add(ListKind::FieldOrder, field, {value, item});
}

void index_text(Changes& changes, ItemNumber item, FieldId field, std::string_view text) {
    changes.add(text_list_start(field, text).append(1, '\0'), {item});
}

void index_place(Changes& changes, const ItemHead& item) {
    Record{item.key, item.restricted ? kRestricted : 0U, item.scope}.add_to(changes, ListKind::ItemRecord,
                                                                            item.number);
    const Entry entry{item.number};
    changes.add(ListKind::All, entry);
    changes.add(list_key(ListKind::Scope, item.scope), entry);
    if (item.restricted) {
        changes.add(ListKind::Restricted, entry);
    }
    if (item.backdated) {
        changes.add(ListKind::Backdated, entry);
    }
    index_number(changes, item.number, kCreatedAtField, item.created_at);
    if (const std::optional<std::string_view> type = item_type_of(item.key)) {
        index_text(changes, item.number, kItemTypeField, *type);
    }
}

// `same_tag` holds all the item's taggings of one tag, by time. Returns true if the item carries the tag.
bool index_tagging(Changes& changes, const ItemHead& item, std::span<const Tagging* const> same_tag) {
    const TagId tag = same_tag.front()->tag;
    bool dormant = false;
    bool by_person = false;
    double confidence = 0;
    const Tagging* last_active = nullptr;
    for (const Tagging* tagging : same_tag) {
        if (!tagging->active()) {
            dormant = true;
            continue;
        }
        if (last_active == nullptr || last_active->added_at != tagging->added_at) {
            changes.add(ListKind::Timeline, tag, {tagging->added_at, item.number});
        }
        by_person = by_person || !tagging->by_model();
        confidence = std::max(confidence, tagging->confidence.value_or(0));
        last_active = tagging;
    }
    if (dormant) {
        changes.add(ListKind::Dormant, tag, {item.number});
    }
    if (last_active == nullptr) {
        return false;
    }
    changes.add(ListKind::Tag, tag, {item.number});
    changes.add(ListKind::Forward, chunk_of(item.number), {item.number, tag});
    if (!by_person) {
        changes.add(ListKind::Machine, tag, {confidence_bits(confidence), item.number});
    }
    return true;
}

using TaggingSpan = std::span<const Tagging* const>;

// The lists that depend on all of an item's taggings together. They are sorted by tag.
void index_summary(Changes& changes, ItemNumber item, TaggingSpan taggings) {
    if (std::ranges::count(taggings, Standing::Suggested, &Tagging::standing) > 0) {
        changes.add(ListKind::Suggested, {item});
    }
    if (!std::ranges::all_of(taggings, &Tagging::active) ||
        std::ranges::adjacent_find(taggings, {}, &Tagging::tag) != taggings.end()) {
        changes.add(ListKind::Irregular, {item});
    }

    // Kept between calls, because an import makes millions.
    static std::vector<Microseconds> times;
    static std::vector<uint64_t> actors;
    times.clear();
    actors.clear();
    std::vector<Microseconds> dormant_times;
    bool by_person = false;
    double confidence = 0;
    for (const Tagging* tagging : taggings) {
        if (tagging->active()) {
            times.push_back(tagging->added_at);
            by_person = by_person || !tagging->by_model();
            confidence = std::max(confidence, tagging->confidence.value_or(0));
        } else {
            dormant_times.push_back(tagging->added_at);
        }
        if (tagging->actor) {
            actors.push_back(stable_hash(*tagging->actor));
        }
    }
    if (times.empty()) {
        changes.add(ListKind::Untagged, {item});
    } else if (!by_person) {
        changes.add(ListKind::Machine, kAnyTag, {confidence_bits(confidence), item});
    }
    sort_unique(times);
    for (const Microseconds time : times) {
        changes.add(ListKind::Activity, {time, item});
    }
    sort_unique(dormant_times);
    for (const Microseconds time : dormant_times) {
        changes.add(ListKind::DormantActivity, {time, item});
    }
    sort_unique(actors);
    for (const uint64_t actor : actors) {
        changes.add(actor_list(actor), {item});
    }
}

TaggingSpan sort_by_tag(const std::vector<Tagging>& taggings, std::vector<const Tagging*>& sorted) {
    sorted.clear();
    for (const Tagging& tagging : taggings) {
        sorted.push_back(&tagging);
    }
    std::ranges::sort(sorted, {}, [](const Tagging* one) { return std::pair(one->tag, one->added_at); });
    return sorted;
}

// Takes those of a tag off the front.
TaggingSpan take_of_tag(TaggingSpan& sorted, TagId tag) {
    const auto end = std::ranges::find_if(sorted, [&](const Tagging* one) { return one->tag != tag; });
    return {std::exchange(sorted, {end, sorted.end()}).begin(), end};
}

void index_use(Changes& changes, const ItemHead& item, TaggingSpan same_tag, Changes::List usage_in_scope,
               Sign sign) {
    if (!same_tag.empty() && index_tagging(changes, item, same_tag) && !item.restricted) {
        const Entry use{same_tag.front()->tag, static_cast<int64_t>(sign)};
        changes.add(ListKind::Usage, use);
        changes.add(usage_in_scope, use);
    }
}

}  // namespace

[[gnu::flatten]] void index_item(Changes& changes, const ItemHead& item, const std::vector<Tagging>& taggings,
                                 Sign sign) {
    static std::vector<const Tagging*> sorted;
    index_place(changes, item);
    TaggingSpan rest = sort_by_tag(taggings, sorted);
    index_summary(changes, item.number, rest);
    const Changes::List usage_in_scope = changes.list(list_key(ListKind::ScopeUsage, item.scope));
    while (!rest.empty()) {
        index_use(changes, item, take_of_tag(rest, rest.front()->tag), usage_in_scope, sign);
    }
}

void index_difference(Changes& changes, const ItemHead& item, const std::vector<Tagging>& before,
                      const std::vector<Tagging>& after) {
    static std::vector<const Tagging*> sorted_before;
    static std::vector<const Tagging*> sorted_after;
    const Changes::List usage_in_scope = changes.list(list_key(ListKind::ScopeUsage, item.scope));
    TaggingSpan old_rest = sort_by_tag(before, sorted_before);
    TaggingSpan new_rest = sort_by_tag(after, sorted_after);
    index_summary(changes, item.number, old_rest);
    index_summary(changes, item.number, new_rest);
    const auto next_tag = [](TaggingSpan rest) { return rest.empty() ? INT32_MAX : rest.front()->tag; };
    while (!old_rest.empty() || !new_rest.empty()) {
        const TagId tag = std::min(next_tag(old_rest), next_tag(new_rest));
        const TaggingSpan old_ones = take_of_tag(old_rest, tag);
        const TaggingSpan new_ones = take_of_tag(new_rest, tag);
        if (!std::ranges::equal(old_ones, new_ones,
                                [](const Tagging* one, const Tagging* other) { return *one == *other; })) {
            index_use(changes, item, old_ones, usage_in_scope, Sign::Remove);
            index_use(changes, item, new_ones, usage_in_scope, Sign::Add);
        }
    }
}

void index_value(Changes& changes, ItemNumber item, const StoredValue& stored) {
    changes.add(ListKind::FieldSet, stored.field, {item});
    if (is_numeric(stored.type)) {
        index_number(changes, item, stored.field, stored.value.number);
    } else if (stored.type == FieldType::Text) {
        index_text(changes, item, stored.field, stored.value.text);
    } else {
        for_each_word(stored.value.text, [&](std::string_view word, std::span<const uint16_t> /*positions*/) {
            index_text(changes, item, stored.field, word);
        });
    }
}

void index_tag(Changes& changes, const TagHead& tag) {
    if (tag.state == TagState::Deleted) {
        return;
    }
    const unsigned flags =
        static_cast<unsigned>(tag.state) | (tag.archived ? kArchived : 0) | (tag.listed ? kListed : 0);
    Record{tag.slug, flags, tag.name != tag.slug ? tag.name : std::string_view()}.add_to(
        changes, ListKind::TagRecord, tag.id);
    if (tag.listed) {
        changes.add(ListKind::Listed, {tag.id});
    }
    if (tag.state != TagState::Visible) {
        changes.add(ListKind::Concealed, {tag.id});
    }
    if (tag.merged_into) {
        changes.add(ListKind::Merged, {tag.id, *tag.merged_into});
    }
}

void index_implication(Changes& changes, const Implication& row) {
    changes.add(ListKind::Implication, implication_list_of(row.tag, Link::Implied), {row.tag, row.implied});
    changes.add(ListKind::Implication, implication_list_of(row.implied, Link::Implying),
                {row.implied, row.tag});
}

ItemSummary item_in_record(ItemNumber number, std::string_view record) {
    const auto [key, flags, scope] = Record::in(record);
    return {number, (flags & kRestricted) != 0, std::string(key), std::string(scope)};
}

TagHead tag_in_record(TagId id, std::string_view record) {
    const auto [slug, flags, name] = Record::in(record);
    TagHead tag;
    tag.id = id;
    tag.slug = slug;
    tag.name = name.empty() ? slug : name;
    tag.state = static_cast<TagState>(flags & kStateBits);
    tag.archived = (flags & kArchived) != 0;
    tag.listed = (flags & kListed) != 0;
    return tag;
}

// The key has the identity, a NUL, the pin, and a last byte that is 1 for a synonym.
NameEntry name_in_list(std::string_view list, TagId tag) {
    const std::string_view identity = text_in(list);
    const std::string_view rest = list.substr(std::min(identity.size() + 2, list.size() - 1));
    return {identity, rest.substr(0, rest.size() - 1), tag, list.back() != 0};
}

void index_name(Changes& changes, const Name& name, Sign sign) {
    changes.add(list_key(ListKind::Name, name.identity).append(name.pin).append(1, name.is_synonym ? 1 : 0),
                {name.tag});
    // As a synonym, so that a prefix does not find the tag twice.
    if (has_gained_minus(name.identity, name.spelling)) {
        changes.add(list_key(ListKind::Name, name.identity + '-').append(name.pin).append(1, 1), {name.tag});
    }
    index_completions(changes, name, sign);
}

}  // namespace tagging
