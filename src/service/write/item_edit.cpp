#include "service/write/item_edit.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/base/sorting.h"
#include "service/fields/values.h"
#include "service/read/taggings.h"
#include "storage/index/entries.h"

namespace tagging {
namespace {

// Each write rewrites the item's row, so this bounds its cost.
constexpr size_t kMaxTaggings = 20000;

std::string describe_scope(std::string_view scope) {
    return scope.empty() ? "no scope" : concat("scope ", in_quotes(scope));
}

std::string_view kind_of_change(const Tagging* before, const Tagging* after) {
    const bool was_active = before != nullptr && before->active();
    const bool is_active = after != nullptr && after->active();
    if (was_active != is_active) {
        return is_active ? "tag_added" : "tag_removed";
    }
    if (after == nullptr) {
        return "suggestion_dropped";
    }
    if (before != nullptr && before->standing == after->standing) {
        return "tagging_changed";
    }
    return after->standing == Standing::Suggested ? "tag_suggested" : "suggestion_rejected";
}

}  // namespace

ItemEdit::ItemEdit(Writer& writer, Item item, Actor actor)
    : writer_(writer), actor_(actor), item_(std::move(item)), exists_(item_.number != 0) {
    constexpr size_t kUsualTaggings = 8;
    if (!writer.speaks_for_tracked_tables()) {
        tracked_ = TrackedItem(writer.tenant().name, item_.key);
    }
    if (!exists_) {
        taggings_.reserve(kUsualTaggings);
        found_roots_.reserve(kUsualTaggings);
    } else {
        before_ = static_cast<const ItemHead&>(item_);
        taggings_ = item_.taggings();
    }
}

void ItemEdit::find_roots() const {
    found_roots_.reserve(taggings_.size());
    while (found_roots_.size() < taggings_.size()) {
        found_roots_.push_back(&writer_.vocabulary().root_of(taggings_[found_roots_.size()].tag));
    }
}

bool ItemEdit::has_changes() const {
    if (!before_ || !exists_) {
        return before_.has_value() != exists_;
    }
    return before_->scope != item_.scope || before_->restricted != item_.restricted ||
           before_->created_at != item_.created_at || !field_changes_.empty() ||
           pack_in_order() != item_.packed_taggings;
}

void ItemEdit::check(const Placement& placement) const {
    if (!exists_) {
        tracked_.require_row();
        if (!placement.scope && writer_.tenant().uses_scopes) {
            throw refusal_by("scope_required", {},
                             concat("new item ", in_quotes(item_.key), " must state its scope"),
                             "The tenant uses scopes, and an item with none is seen by everyone.",
                             "Give the scope, or scope => '' for none.");
        }
    } else if (placement.scope && *placement.scope != item_.scope) {
        throw refusal_by("wrong_scope", {}, concat("item ", in_quotes(item_.key), " lies in another scope"),
                         concat("The write states ", describe_scope(*placement.scope), "."),
                         "Leave the scope out, or move the item with tagging.move_item.");
    } else if (placement.restricted && *placement.restricted != item_.restricted) {
        throw refusal_by(
            "wrong_restriction", {},
            concat("item ", in_quotes(item_.key), item_.restricted ? " is restricted" : " is not restricted"),
            "The write states the opposite.",
            "Leave \"restricted\" out, or change it with tagging.restrict_item.");
    }
}

void ItemEdit::place(const Placement& placement) {
    check(placement);
    if (!std::exchange(exists_, true)) {
        item_.scope = placement.scope.value_or("");
        item_.restricted = placement.restricted.value_or(false);
    }
}

void ItemEdit::move_to(std::string_view scope) {
    tracked_.require_free_of(kScopeColumn);
    place(exists_ ? Placement{} : Placement{scope});
    item_.scope = scope;
}

void ItemEdit::set_restricted(bool restricted) {
    tracked_.require_free_of(kRestrictedColumn);
    place({});
    item_.restricted = restricted;
}

void ItemEdit::erase() {
    tracked_.require_no_row();
    exists_ = false;
}

void ItemEdit::set_created_at(Microseconds time, bool in_sequence) {
    if (!is_new()) {
        tracked_.require_free_of(kCreatedColumn);
    }
    if (is_new() || time != item_.created_at) {
        item_.created_at = time;
        item_.backdated = !in_sequence;
    }
}

void ItemEdit::set_field(const Field& field, std::optional<FieldValue> value) {
    tracked_.require_free_field(field.name);
    const auto earlier =
        std::ranges::find(field_changes_, field.id, [](const auto& change) { return change.first.id; });
    if (earlier == field_changes_.end() && value != value_in(item_.packed_values, field.id)) {
        field_changes_.emplace_back(field, std::move(value));
        ++field_change_count_;
    } else if (earlier != field_changes_.end() && value != earlier->second) {
        earlier->second = std::move(value);
        ++field_change_count_;
    }
}

// The limit applies to tags and to suggestions separately. Only what the actor sees counts, so that hidden
// spam cannot fill an item. Hidden tags with no actor are seen by nobody, and count only against one another.
void ItemEdit::check_room_for(const TagHead& root, const Tagging& tagging) const {
    const Standing standing = tagging.standing;
    const auto limit = static_cast<size_t>(writer_.settings().max_tags_per_item.value());
    if (taggings_.size() < limit || standing == Standing::Rejected) {
        return;
    }
    std::vector<TagId> counted;
    for (size_t i = 0; i < taggings_.size(); ++i) {
        const bool counts = shows_to(tagging.actor, *roots()[i], taggings_[i]) ||
                            (root.state != TagState::Visible && taggings_[i].actor == tagging.actor);
        if (counts && taggings_[i].standing == standing) {
            if (roots()[i]->id == root.id) {
                return;
            }
            counted.push_back(roots()[i]->id);
        }
    }
    sort_unique(counted);
    if (counted.size() >= limit) {
        throw refusal_by(
            "too_many_tags", {root.name},
            Error(sqlstate::kPastLimit, concat("too many tags on item ", in_quotes(item_.key)),
                  concat("The tenant allows ", limit, ", and ", in_quotes(root.slug), " would be one more."),
                  "tagging.configure can raise max_tags_per_item."));
    }
}

Outcome ItemEdit::add(const TagHead& root, Tagging tagging, Repeat repeat, std::string_view typed) {
    tracked_.require_free(tagging.source);
    bool shown = false;
    bool rejected = false;
    bool given_by_person = false;
    const Tagging* earlier = nullptr;
    for (size_t i = 0; i < taggings_.size(); ++i) {
        if (Tagging& other = taggings_[i]; roots()[i]->id == root.id) {
            const bool own = other.actor == tagging.actor;
            const bool seen = own || root.state == TagState::Visible;
            shown = shown || (seen && other.active());
            rejected = rejected || (seen && other.standing == Standing::Rejected);
            given_by_person = given_by_person || (seen && !other.by_model());
            if (other.source == tagging.source &&
                (own || (earlier == nullptr && seen && repeat == Repeat::AnyActor))) {
                earlier = &other;
            }
        }
    }
    if (tagging.by_model() && tagging.standing != Standing::Rejected) {
        if (rejected) {
            return shown ? Outcome::Present : Outcome::Absent;
        }
        tagging.standing = given_by_person ? Standing::Active : tagging.standing;
    }

    const bool is_member = tagging.active() && writer_.policy().groups().contains(root);
    if (is_member) {
        check_sole_given(root);
        tagging.standing = has_room_in_groups(root, tagging) ? Standing::Active : Standing::Suggested;
    }
    const std::optional<Tagging> winner =
        is_member && tagging.active() ? std::optional(tagging) : std::nullopt;

    if (earlier == nullptr || earlier->standing != tagging.standing) {
        if (root.archived && !shown) {
            throw refusal_by("archived", {root.name}, concat("tag ", in_quotes(root.slug), " is archived"),
                             {}, "tagging.unarchive_tag lets it be applied again.");
        }
        if (!shown && tagging.standing != Standing::Rejected) {
            writer_.policy().check_tag_on(item_.key, root);
        }
        if (!winner || !shows_rival_of(root, tagging)) {
            check_room_for(root, tagging);
        }
    }
    const Standing standing = tagging.standing;
    const bool confirms = !tagging.by_model();
    const std::optional<std::string> giver = root.state != TagState::Visible ? tagging.actor : std::nullopt;
    if (earlier != nullptr) {
        // A merge can leave more than one.
        for (size_t i = 0; i < taggings_.size(); ++i) {
            if (Tagging& same = taggings_[i]; roots()[i]->id == root.id && same.giver() == earlier->giver()) {
                same.standing = standing;
                same.confidence = tagging.confidence;
            }
        }
    } else if (taggings_.size() < kMaxTaggings) {
        writer_.policy().count(tagging);
        tagging.tag = root.id;
        if (!typed.empty()) {
            tagging.spelling = spelling_to_store(root, typed);
        }
        roots().push_back(&root);
        taggings_.push_back(std::move(tagging));
    } else {
        throw Error(sqlstate::kPastLimit, concat("item ", in_quotes(item_.key), " has been tagged too often"),
                    concat("An item remembers up to ", kMaxTaggings, " taggings of a tag by an actor."));
    }
    for (size_t i = 0; confirms && i < taggings_.size(); ++i) {
        if (roots()[i]->id == root.id && taggings_[i].standing == Standing::Suggested &&
            shows_to(giver, root, taggings_[i])) {
            taggings_[i].standing = Standing::Active;
        }
    }
    if (is_member) {
        given_members_.push_back(&root);
    }
    if (winner) {
        displace_rivals_of(root, *winner);
    }

    if (standing != Standing::Active) {
        return standing == Standing::Suggested ? Outcome::Suggested : Outcome::Absent;
    }
    if (shown) {
        return Outcome::Present;
    }
    return root.state == TagState::Pending ? Outcome::Pending : Outcome::Added;
}

void ItemEdit::restore(const Tagging& tagging) {
    if (std::ranges::find(taggings_, tagging.key(), &Tagging::key) == taggings_.end()) {
        roots().push_back(&writer_.vocabulary().root_of(tagging.tag));
        taggings_.push_back(tagging);
        if (const TagHead& root = *roots().back();
            tagging.active() && writer_.policy().groups().contains(root)) {
            displace_rivals_of(root, tagging);
        }
    }
}

Outcome ItemEdit::remove(const TagHead& root, bool only_own) {
    if (std::ranges::find(roots(), root.id, &TagHead::id) == roots().end()) {
        return Outcome::Absent;
    }
    Outcome outcome = Outcome::Absent;
    revise([&](Tagging& tagging, const TagHead& its_root) {
        const bool own = actor_ && tagging.actor == actor_;
        if (its_root.id != root.id || !shows_to(actor_, root, tagging) || (only_own && !own) ||
            tagging.standing == Standing::Rejected) {
            return true;
        }
        tracked_.require_free(tagging.source);
        outcome = Outcome::Removed;
        // A model's tag that a person removes is kept as rejected, so that the model cannot add it again.
        tagging.standing = Standing::Rejected;
        return tagging.by_model() && !own;
    });
    return outcome;
}

bool ItemEdit::shows(const TagHead& root) const {
    for (size_t i = 0; i < taggings_.size(); ++i) {
        if (roots()[i]->id == root.id && taggings_[i].active() && shows_to(actor_, root, taggings_[i])) {
            return true;
        }
    }
    return false;
}

void ItemEdit::revise(const std::function<bool(Tagging&, const TagHead&)>& change) {
    pg::check_for_interrupts();
    size_t kept = 0;
    for (size_t i = 0; i < taggings_.size(); ++i) {
        if (change(taggings_[i], *roots()[i])) {
            std::swap(taggings_[kept], taggings_[i]);
            roots()[kept++] = roots()[i];
        }
    }
    taggings_.resize(kept);
    roots().resize(kept);
}

// Only the row gets the new order, since emit_differences needs the old one.
void ItemEdit::put_in_order(
    const std::function<std::optional<size_t>(const Tagging&, const TagHead&)>& rank) {
    std::vector<std::pair<size_t, size_t>> ranked;  // with their places
    for (size_t place = 0; place < taggings_.size(); ++place) {
        if (const std::optional<size_t> found = rank(taggings_[place], *roots()[place])) {
            ranked.emplace_back(*found, place);
        }
    }
    if (std::ranges::is_sorted(ranked)) {
        return;
    }
    std::vector<std::pair<size_t, size_t>> sorted = ranked;
    std::ranges::sort(sorted);
    order_.resize(taggings_.size());
    std::iota(order_.begin(), order_.end(), 0);
    for (size_t i = 0; i < ranked.size(); ++i) {
        order_[ranked[i].second] = sorted[i].second;
    }
}

std::string ItemEdit::pack_in_order() const {
    if (order_.empty()) {
        return pack_taggings(taggings_);
    }
    std::vector<Tagging> ordered;
    ordered.reserve(order_.size());
    for (const size_t place : order_) {
        ordered.push_back(taggings_[place]);
    }
    return pack_taggings(ordered);
}

// Each keeps its place, so emit_differences could not pair the lists.
void ItemEdit::move_taggings(const std::function<void(Tagging&)>& change) {
    announced_ = true;
    for (size_t i = 0; i < taggings_.size(); ++i) {
        pg::check_for_interrupts();
        Tagging moved = taggings_[i];
        change(moved);
        if (moved.tag == taggings_[i].tag) {
            continue;
        }
        emit_about(*roots()[i], &taggings_[i], nullptr);
        taggings_[i].tag = 0;  // it is dropped, if its giver gave the other tag too
        if (std::ranges::find(taggings_, moved.key(), &Tagging::key) == taggings_.end()) {
            roots()[i] = &writer_.vocabulary().root_of(moved.tag);
            taggings_[i] = std::move(moved);
            emit_about(*roots()[i], nullptr, &taggings_[i]);
        }
    }
    revise([](const Tagging& tagging, const TagHead& /*unused*/) { return tagging.tag != 0; });
}

void ItemEdit::emit_about(const TagHead& root, const Tagging* before, const Tagging* after) {
    if (!writer_.emits_events()) {
        return;
    }
    const Tagging& tagging = after != nullptr ? *after : *before;
    // Field by field, since copying a detail that was just made stalls the processor.
    Event event{restated_ ? "tagging_restated" : kind_of_change(before, after), item_.key, root.slug};
    event.actor = before == nullptr ? Actor(tagging.actor) : actor_;
    TaggingDetail& detail = event.tagging.emplace();
    detail.tag_id = tagging.tag;
    detail.name = root.name;
    detail.scope = item_.scope;
    detail.restricted = item_.restricted;
    detail.source = tagging.source;
    detail.state = after != nullptr ? state_name(root, tagging) : "removed";
    detail.added_by = tagging.actor;
    detail.added_at = tagging.added_at;
    detail.confidence = tagging.confidence;
    if (is_new()) {
        detail.item_created_at = item_.created_at;
    }
    writer_.emit(event);
}

void ItemEdit::emit_about_item(std::string_view kind, JsonObject detail) {
    detail.add("scope", scope_or_null(item_.scope)).add("restricted", item_.restricted);
    if (before_ && before_->scope != item_.scope) {
        detail.add("from_scope", scope_or_null(before_->scope));
    }
    writer_.emit({.kind = kind, .item = item_.key, .actor = actor_, .detail = detail.text()});
}

// Edits keep the order of what stays and append what is new, so one pass pairs the two lists.
void ItemEdit::emit_differences(const std::vector<Tagging>& before) {
    size_t next = 0;
    for (const Tagging& old : before) {
        if (next == taggings_.size() || old.key() != taggings_[next].key()) {
            emit_about(writer_.vocabulary().root_of(old.tag), &old, nullptr);
            continue;
        }
        if (taggings_[next] != old) {
            emit_about(*roots()[next], &old, &taggings_[next]);
        }
        ++next;
    }
    const size_t kept = next;
    for (; next < taggings_.size(); ++next) {
        emit_about(*roots()[next], nullptr, &taggings_[next]);
    }
    if (!order_.empty()) {
        emit_order(kept);
    }
}

// Only if the first taggings, which the item had before, have changed places among themselves.
void ItemEdit::emit_order(size_t kept) {
    std::vector<size_t> old_places = order_;
    std::erase_if(old_places, [&](size_t place) { return place >= kept; });
    if (std::ranges::is_sorted(old_places)) {
        return;
    }
    std::vector<TagId> tags;
    std::unordered_set<TagId> listed;
    for (const size_t place : order_) {
        if (taggings_[place].active() && listed.insert(taggings_[place].tag).second) {
            tags.push_back(taggings_[place].tag);
        }
    }
    emit_about_item("item_reordered", JsonObject().add("tag_ids", tags));
}

// Puts them in the row, the index and an event.
void ItemEdit::record_field_changes() {
    JsonObject changed;
    if (before_ && before_->created_at != item_.created_at) {
        changed.add("created_at", json_scalar_of(FieldType::Timestamptz, {item_.created_at}));
    }
    std::vector<StoredValue> values = unpack_values(item_.packed_values);
    for (auto& [field, value] : field_changes_) {
        auto place = std::ranges::lower_bound(values, field.id, {}, &StoredValue::field);
        const bool was_set = place != values.end() && place->field == field.id;
        if (was_set) {
            index_value(writer_.changes(), item_.number, *place);
            place = values.erase(place);
        }
        if (!value) {
            changed.add(field.name, std::optional<bool>());
            continue;
        }
        place = values.insert(place, {field.id, field.type, std::move(*value)});
        index_value(writer_.changes(), item_.number, *place);
        if (writer_.emits_events()) {
            changed.add(field.name, json_scalar_of(field.type, place->value));
        }
    }
    item_.packed_values = pack_values(values);
    if (!changed.empty()) {
        emit_about_item("fields_set", JsonObject().add("fields", changed));
    }
}

void ItemEdit::save() {
    if (!exists_) {
        taggings_.clear();
    }
    std::string packed = pack_in_order();
    const bool moved = before_->scope != item_.scope;
    const bool restriction_changed = before_->restricted != item_.restricted;
    const bool redated = before_->created_at != item_.created_at;
    const std::string old_values = item_.packed_values;
    if (exists_ && (redated || !field_changes_.empty())) {
        record_field_changes();
    }
    if (exists_ && !restated_ && !moved && !restriction_changed && !redated &&
        packed == item_.packed_taggings) {
        if (item_.packed_values != old_values) {
            writer_.tables().items.update(item_);
            writer_.store().advance();
        }
        return;
    }
    const std::vector<Tagging> old_taggings = item_.taggings();
    const bool stays_in_place =
        exists_ && !moved && !restriction_changed && !redated && before_->backdated == item_.backdated;
    if (stays_in_place) {
        index_difference(writer_.changes(), item_, old_taggings, taggings_);
    } else {
        index_item(writer_.changes(), *before_, old_taggings, Sign::Remove);
    }
    if (moved) {
        emit_about_item("item_moved");
    }
    if (restriction_changed) {
        emit_about_item("item_restricted");
    }
    if (restated_) {
        emit_about_item("item_reset");
    }
    if (exists_) {
        const std::vector<Tagging> none;
        if (!announced_) {
            emit_differences(restated_ ? none : old_taggings);
        }
        if (!stays_in_place) {
            index_item(writer_.changes(), item_, taggings_, Sign::Add);
        }
        item_.packed_taggings = std::move(packed);
        writer_.tables().items.update(item_);
    } else {
        for (const StoredValue& value : unpack_values(old_values)) {
            index_value(writer_.changes(), item_.number, value);
        }
        emit_about_item("item_deleted");
        writer_.tables().items.erase(item_);
    }
    writer_.store().advance();
}

std::optional<Item> ItemEdit::take_new_row(ItemNumber number) {
    if (!exists_) {
        return std::nullopt;
    }
    item_.number = number;
    item_.packed_taggings = pack_in_order();
    index_item(writer_.changes(), item_, taggings_, Sign::Add);
    // An event about a tagging has the item's scope and time, so it also announces the item.
    if (taggings_.empty() && writer_.emits_events()) {
        emit_about_item(
            "item_created",
            JsonObject().add("item_created_at", json_scalar_of(FieldType::Timestamptz, {item_.created_at})));
    }
    emit_differences({});
    if (!field_changes_.empty()) {
        record_field_changes();
    }
    return std::move(item_);
}

Item blank_item(TenantId tenant, std::string_view key) {
    Item item;
    item.tenant = tenant;
    item.key = key;
    return item;
}

bool edit_locked_item(Writer& writer, std::optional<Item> item, Actor actor,
                      const std::function<void(ItemEdit&)>& edit) {
    if (!item) {
        return false;
    }
    ItemEdit editing(writer, std::move(*item), actor);
    edit(editing);
    editing.save();
    return true;
}

void edit_item(Writer& writer, std::string_view key, Actor actor, IfMissing if_missing,
               const std::function<void(ItemEdit&)>& edit) {
    ItemTable& items = writer.tables().items;
    const auto create = [&](ItemNumber number) {
        ItemEdit editing(writer, blank_item(writer.tenant().id, key), actor);
        const Microseconds now = current_time();
        editing.set_created_at(now, true);
        edit(editing);
        if (const Microseconds time = editing.item().created_at; editing.item().backdated && time <= now) {
            editing.set_created_at(time,
                                   time >= earliest_in_sequence(writer.store(), writer.tenant().id, number));
        }
        return editing.take_new_row(number);
    };
    while (!edit_locked_item(writer, items.lock(key), actor, edit) && if_missing == IfMissing::Create &&
           !items.insert_if_absent(key, std::cref(create))) {
    }
}

}  // namespace tagging
