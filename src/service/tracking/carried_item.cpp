#include "service/tracking/carried_item.h"

#include <algorithm>

namespace tagging {

void fail_on_damaged_change() {
    throw Error(sqlstate::kInternal, "a tracked table's temporary data is damaged");
}

std::string CarriedItem::pack(Writer& writer, const ItemEdit& edit, const Mapping& mapping,
                              bool leaves_tenant) {
    std::vector<Tagging> taggings;
    std::string names;
    for (const Tagging& tagging : edit.taggings()) {
        if (leaves_tenant) {
            const TagHead& root = writer.vocabulary().root_of(tagging.tag);
            if (root.state != TagState::Visible ||
                (tagging.source == Source::User && mapping.has(kTagsColumn))) {
                continue;
            }
            put_text(names, root.name);
        }
        taggings.push_back(tagging);
    }
    std::string packed;
    put_signed(packed, edit.item().created_at);
    put_text(packed, edit.item().scope);
    put_varint(packed, !leaves_tenant || !edit.item().scope.empty() ? 1 : 0);
    put_varint(packed, edit.item().restricted ? 1 : 0);
    put_text(packed, pack_taggings(taggings));
    put_text(packed, writer.tenant().packed_fields);
    put_text(packed, edit.stored_values());
    return packed + names;
}

CarriedItem CarriedItem::unpack(std::string_view packed) {
    ByteReader reader(packed, fail_on_damaged_change);
    CarriedItem item;
    item.created_at = reader.signed_varint();
    item.scope = reader.text();
    item.has_scope = reader.varint() != 0;
    item.restricted = reader.varint() != 0;
    item.taggings = unpack_taggings(reader.text());
    item.fields = unpack_fields(reader.text());
    item.values = unpack_values(reader.text());
    while (!reader.done()) {
        item.names.emplace_back(reader.text());
    }
    return item;
}

void CarriedItem::restore(std::span<const TagHead* const> roots, std::span<const Field> own_fields,
                          const Refusals& refusals, ItemEdit& edit) const {
    edit.move_to(scope);
    edit.set_restricted(restricted);
    edit.set_created_at(created_at);
    for (size_t i = 0; i < taggings.size(); ++i) {
        if (names.empty()) {
            edit.restore(taggings[i]);
        } else if (roots[i] != nullptr) {
            refusals.attempt(edit.item().key, [&] { edit.add(*roots[i], taggings[i], Repeat::SameActor); });
        }
    }
    for (const StoredValue& value : values) {
        const auto old = std::ranges::find(fields, value.field, &Field::id);
        const auto own =
            old != fields.end() ? std::ranges::find(own_fields, old->name, &Field::name) : own_fields.end();
        if (own != own_fields.end() && own->type == value.type) {
            edit.set_field(*own, value.value);
        }
    }
}

}  // namespace tagging
