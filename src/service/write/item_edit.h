// Changes to one item. They are made in memory, and its events and index entries follow from the difference.
#pragma once

#include "service/access/visibility.h"
#include "service/write/tracked_item.h"
#include "service/write/writer.h"

namespace tagging {

enum class Outcome : uint8_t { Added, Present, Removed, Absent, Suggested, Pending };
inline constexpr std::array<std::string_view, 6> kOutcomeNames = {"added",  "present",   "removed",
                                                                  "absent", "suggested", "pending"};

// The scope and restriction that a write states for its item, if any. An empty scope is no scope.
struct Placement {
    std::optional<std::string_view> scope = {};
    std::optional<bool> restricted = {};
};

// Whose earlier tagging, of the same tag and source, a new one counts as a repeat of.
enum class Repeat : uint8_t { SameActor, AnyActor };

// A method that throws has changed nothing. No tag may be saved, nor a name added or dropped, during an edit.
class ItemEdit {
  public:
    // An item with no number is new.
    ItemEdit(Writer& writer, Item item, Actor actor);

    [[nodiscard]] const ItemHead& item() const { return item_; }
    [[nodiscard]] bool is_new() const { return !before_; }
    [[nodiscard]] const std::vector<Tagging>& taggings() const { return taggings_; }

    [[nodiscard]] std::string_view stored_values() const { return item_.packed_values; }
    [[nodiscard]] const TrackedItem& tracked() const { return tracked_; }
    [[nodiscard]] bool has_changes() const;

    // Throws 23514 if it contradicts the item, or states no scope for a new item in a tenant that uses them.
    void check(const Placement& placement) const;
    // Checks, and places a new item. One that is never placed is not created.
    void place(const Placement& placement);
    void move_to(std::string_view scope);
    void set_restricted(bool restricted);
    // `in_sequence` promises that the item is new, and that no later one will be older nor earlier one newer.
    void set_created_at(Microseconds time, bool in_sequence = false);
    // The field comes from writable_field. No value unsets it.
    void set_field(const Field& field, std::optional<FieldValue> value);
    [[nodiscard]] size_t field_changes() const { return field_change_count_; }
    void erase();

    // `root` replaces the tagging's tag. A new tagging remembers `typed`, a trimmed spelling, if it is given.
    Outcome add(const TagHead& root, Tagging tagging, Repeat repeat, std::string_view typed = {});
    // Throws 23514 if this edit was given another tag of one of its groups. add() does this itself.
    void note_given(const TagHead& root);
    // The tags that add() took off for another of their group, and that the giver saw.
    [[nodiscard]] const std::vector<const TagHead*>& displaced() const { return displaced_; }
    // For one that it had under another key. No limit applies, and no rule refuses it.
    void restore(const Tagging& tagging);
    Outcome remove(const TagHead& root, bool only_own);
    [[nodiscard]] bool shows(const TagHead& root) const;

    // `change` takes a tagging and its root, may alter the first, and returns false to drop it.
    void revise(const std::function<bool(Tagging&, const TagHead&)>& change);

    // `change` may give a tagging another tag and spelling. This must be the edit's only change.
    void move_taggings(const std::function<void(Tagging&)>& change);

    // The taggings that `rank` gives a number change places among themselves. This must be the last change.
    void put_in_order(const std::function<std::optional<size_t>(const Tagging&, const TagHead&)>& rank);

    // Makes its events list all the item's taggings, in place of the changes to them.
    void restate() { restated_ = true; }

    // For an item that exists, and is locked.
    void save();
    // For a new one: the row to insert, if it was placed.
    std::optional<Item> take_new_row(ItemNumber number);

  private:
    // Of each tagging's tag. They are looked up on first use, since a change of fields needs none.
    std::vector<const TagHead*>& roots() const {
        if (found_roots_.size() < taggings_.size()) {
            find_roots();
        }
        return found_roots_;
    }
    void find_roots() const;

    void check_room_for(const TagHead& root, const Tagging& tagging) const;
    void check_sole_given(const TagHead& root) const;
    [[nodiscard]] bool has_room_in_groups(const TagHead& root, const Tagging& tagging) const;
    [[nodiscard]] bool shows_rival_of(const TagHead& root, const Tagging& tagging) const;
    void displace_rivals_of(const TagHead& root, const Tagging& winner);
    [[nodiscard]] std::string pack_in_order() const;
    void emit_differences(const std::vector<Tagging>& before);
    void emit_order(size_t kept);
    void emit_about(const TagHead& root, const Tagging* before, const Tagging* after);
    void emit_about_item(std::string_view kind, JsonObject detail = {});
    void record_field_changes();

    Writer& writer_;
    Actor actor_;
    TrackedItem tracked_;
    std::optional<ItemHead> before_;
    Item item_;
    bool exists_;
    bool restated_ = false;
    bool announced_ = false;  // the changes to its taggings have had their events
    std::vector<Tagging> taggings_;
    mutable std::vector<const TagHead*> found_roots_;
    std::vector<size_t> order_;                  // of the taggings in the row, if put_in_order has changed it
    std::vector<const TagHead*> given_members_;  // of groups
    std::vector<const TagHead*> displaced_;

    // For each field that has changed, its new value.
    std::vector<std::pair<Field, std::optional<FieldValue>>> field_changes_;
    size_t field_change_count_ = 0;
};

// Locks an item, or begins a new one, runs `edit` on it, and saves it.
void edit_item(Writer& writer, std::string_view key, Actor actor, IfMissing if_missing,
               const std::function<void(ItemEdit&)>& edit);

// The same for an item that the caller has tried to lock. Returns false if there is none.
bool edit_locked_item(Writer& writer, std::optional<Item> item, Actor actor,
                      const std::function<void(ItemEdit&)>& edit);

Item blank_item(TenantId tenant, std::string_view key);

}  // namespace tagging
