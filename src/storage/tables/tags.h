// The rows of a tenant's tags, and of the names that lead to them.
#pragma once

#include "storage/tables/final_minus.h"

namespace tagging {

class TagTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    Tag get(TagId id) { return store_.find<Tag>(own().is(id)).value(); }
    // In the order of their ids, deleted ones included.
    void for_each(auto visit) { store_.scan<Tag>(own(), visit); }
    // In the order of their slugs: all, or those with one of some slugs.
    void for_each_root(const std::optional<pg::Texts>& slugs, auto visit) {
        scan_matching<Tag>(store_, own(Tag::kBySlug), slugs, [&](const Tag& tag) {
            if (!tag.merged_into) {
                visit(tag);
            }
        });
    }
    // In the order of their ids, merged and deleted ones included.
    void for_each_between(TagId first, TagId last, auto visit) {
        store_.scan<Tag>(own().from(first).through(last), visit);
    }
    TagId highest_visible_id() { return store_.find<TagHead>(own().backward()).value_or(TagHead()).id; }
    // For estimates: no snapshot need show that tag.
    TagId highest_id() { return static_cast<TagId>(store_.highest_number<Tag>(tenant_)); }
    void update(Tag& tag) { store_.update(tag); }

    std::optional<Name> find_name(std::string_view identity, std::string_view pin) {
        for (Name& name : names_that_gained_minus(identity)) {
            if (name.pin == pin) {
                return std::move(name);
            }
        }
        return store_.find<Name>(own().is(identity, pin));
    }
    std::vector<Name> names_that_gained_minus(std::string_view identity) {
        return rows_that_gained_minus<Name>(store_, own(), identity);
    }
    // In the order of their pins.
    std::vector<Name> names_with(std::string_view identity) {
        std::vector<Name> names = store_.all<Name>(own().is(identity));
        std::ranges::move(names_that_gained_minus(identity), std::back_inserter(names));
        std::ranges::sort(names, {}, &Name::pin);
        return names;
    }
    std::vector<Name> names_of(TagId tag) { return store_.all<Name>(own(Name::kByTag).is(tag)); }
    // In the order of their identities, until `visit` returns false.
    void for_each_name_from(std::string_view identity, auto visit) {
        store_.scan<Name>(own().from(identity), visit);
    }
    // Also numbers and inserts `new_tag`, if given, and points the name to it. The result is
    // Store::insert_if_absent's.
    bool insert_if_absent(Name& name, Tag* new_tag = nullptr) {
        name.tenant = tenant_;
        return store_.insert_if_absent<Name>(tenant_, own().is(name.identity, name.pin), [&] {
            if (new_tag != nullptr) {
                new_tag->tenant = tenant_;
                new_tag->id = name.tag = next_number<Tag>(store_, tenant_);
                store_.insert(*new_tag);
            }
            store_.insert(name);
        });
    }
    void erase(const Name& name) { store_.erase(name); }
};

}  // namespace tagging
