// What an item takes along when its row gets another key or tenant: all that the row does not say itself.
#pragma once

#include "service/tracking/row_editor.h"

namespace tagging {

struct CarriedItem {
    Microseconds created_at = 0;
    std::string scope;
    bool has_scope = false;  // true also for none, within the tenant that gave it none
    bool restricted = false;
    std::vector<Tagging> taggings;
    std::vector<std::string> names;  // of the taggings' tags, if it goes to another tenant
    std::vector<Field> fields;       // as its old tenant has them
    std::vector<StoredValue> values;

    // A tag that not everyone sees stays in its tenant, since it would show in another.
    static std::string pack(Writer& writer, const ItemEdit& edit, const Mapping& mapping, bool leaves_tenant);
    static CarriedItem unpack(std::string_view packed);

    // `roots` are those of its names, with null for one that was refused. A value is kept if the tenant has a
    // field of its name and type.
    void restore(std::span<const TagHead* const> roots, std::span<const Field> own_fields,
                 const Refusals& refusals, ItemEdit& edit) const;
};

[[noreturn]] void fail_on_damaged_change();

}  // namespace tagging
