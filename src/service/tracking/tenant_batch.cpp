#include "service/tracking/tenant_batch.h"

#include <algorithm>

#include "service/fields/definitions.h"
#include "service/write/fields.h"
#include "storage/tables/item_loader.h"

extern "C" {
#include <datatype/timestamp.h>
}

namespace tagging {
namespace {

constexpr uint64_t kFewestRowsInBulk = 8;

bool is_new_row(const RowChange& change) {
    return change.kind == RowChange::Kind::Inserted || change.kind == RowChange::Kind::Loaded;
}

void add_in_order(pg::Sorter& sorter, uint64_t number, std::string_view value) {
    std::string key;
    put_big_endian(key, number);
    sorter.add(key, value);
}

RowChange unplaced(RowChange change) {
    return {RowChange::Kind::Unplaced, {}, kAllColumns, change.item, change.carried};
}

}  // namespace

void fail_on_repeated_key(const Mapping& mapping, std::string_view item) {
    throw Error(sqlstate::kRepeatedKey,
                concat("item ", in_quotes(item), " would be more than one row of ", mapping.describe()),
                "The key of a tracked table must be unique at the end of each statement.");
}

std::optional<RowPlace> TenantBatch::only_row_of(std::string_view item) {
    const std::vector<RowPlace> places = rows_.find(tenant_, item);
    if (places.size() > 1) {
        refusals_.attempt({}, [&] { fail_on_repeated_key(mapping_, item); });
    }
    return places.empty() ? std::nullopt : std::optional(places.front());
}

void TenantBatch::note_name(std::string_view item, std::string_view name, std::string& numbers) {
    const auto [number, is_new] = spellings_.intern(name);
    put_varint(numbers, number);
    // Here, since only now can the error name a row.
    if (is_new && !mapping_.replica) {
        refusals_.attempt(item, [&] { slug_of(name); });
    }
}

void TenantBatch::note_row(const RowChange& change, const TableRow& row, std::string& numbers) {
    if (!change.carried.empty()) {
        const CarriedItem carried = CarriedItem::unpack(change.carried);
        for (const std::string& name : carried.names) {
            note_name(change.item, name, numbers);
        }
        names_a_scope_ = names_a_scope_ || !carried.scope.empty();
        carries_ = true;
    }
    if (includes(change.columns, kTagsColumn)) {
        std::vector<std::string_view> names;
        refusals_.attempt(change.item, [&] { names = tag_names_in(mapping_, row); });
        for (const std::string_view name : names) {
            note_name(change.item, name, numbers);
        }
    }
    names_a_scope_ = names_a_scope_ || !row.text(kScopeColumn).value_or("").empty();
}

void TenantBatch::add(RowChange change) {
    if (change.kind == RowChange::Kind::Unplaced) {
        const std::optional<RowPlace> place = only_row_of(change.item);
        if (!place) {
            return;
        }
        change.place = *place;
    }
    std::string numbers;
    const bool needs_a_look = includes(change.columns, kTagsColumn) || includes(change.columns, kScopeColumn);
    if (needs_a_look && !rows_.fetch(change.place, [&](const TableRow& row) {
            scratch_.run([&] { note_row(change, row, numbers); });
        })) {
        findings_.try_again(unplaced(change));
        return;
    }
    change.names = numbers;
    change.pack(packed_);
    add_in_order(changes_, count_++, packed_);
    new_rows_ += is_new_row(change) ? 1 : 0;
}

// A tenant may lack them if it is new, or if only the database's schema was restored.
std::vector<Field> TenantBatch::define_fields(Writer& writer) const {
    const std::vector<Field> own = unpack_fields(writer.tenant().packed_fields);
    std::vector<Field> fields;
    for (size_t column = kFirstFieldColumn; column < mapping_.columns.size(); ++column) {
        const std::string& name = mapping_.columns[column].field;
        const FieldType type = field_type_of(mapping_, column);
        if (const auto found = std::ranges::find(own, name, &Field::name);
            found != own.end() && found->type == type) {
            fields.push_back(*found);
        } else {
            define_field(writer, name, type);
            fields.push_back(writable_field(writer, name));
        }
    }
    return fields;
}

// The first spelling of an identity names its tag.
void TenantBatch::find_or_create_tags(Writer& writer) {
    roots_.resize(spellings_.size());
    std::vector<std::pair<std::string, uint32_t>> missing;
    for (uint32_t spelling = 0; spelling < roots_.size(); ++spelling) {
        pg::check_for_interrupts();
        refusals_.attempt({}, [&] {
            TypedName name(spellings_[spelling]);
            const TagHead* root = writer.tenant().is_new ? nullptr : writer.vocabulary().find(name);
            writer.policy().check_name(name, root);
            roots_[spelling] = root;
            if (root == nullptr) {
                missing.emplace_back(std::move(name.identity), spelling);
            }
        });
    }
    std::ranges::sort(missing);
    for (const auto& tag : missing) {
        pg::check_for_interrupts();
        refusals_.attempt({}, [&] {
            roots_[tag.second] = &writer.find_or_create_tag(TypedName(spellings_[tag.second]), {}).tag;
        });
    }
}

void TenantBatch::apply(const RowChange& change, const TableRow& row, const RowEditor& editor,
                        ItemEdit& edit) {
    ByteReader numbers(change.names, fail_on_damaged_change);
    bool has_scope = false;
    if (!change.carried.empty()) {
        const CarriedItem carried = CarriedItem::unpack(change.carried);
        std::vector<const TagHead*> roots(carried.names.size());
        std::ranges::generate(roots, [&] { return roots_[numbers.varint()]; });
        carried.restore(roots, own_fields_, refusals_, edit);
        has_scope = carried.has_scope;
    }
    if (!editor.place(row, change.columns, edit, has_scope)) {
        return;
    }
    editor.set_values(row, change.columns, edit);
    for (const Field& field : fields_to_unset_) {
        edit.set_field(field, std::nullopt);
    }
    if (includes(change.columns, kTagsColumn) && mapping_.has(kTagsColumn)) {
        for (tags_.clear(); !numbers.done();) {
            if (const auto spelling = static_cast<uint32_t>(numbers.varint()); roots_[spelling] != nullptr) {
                tags_.push_back({roots_[spelling], spellings_[spelling]});
            }
        }
        const bool had_tags = !edit.taggings().empty();
        editor.set_tags(tags_, edit);
        if (had_tags) {
            put_in_order_of(tags_, edit);
        }
    }
}

// Leaves to `existing` all that it does not insert.
void TenantBatch::insert_in_bulk(Writer& writer, const RowEditor& editor, pg::Sorter& existing) {
    // Others wait to create items in the tenant while this many are inserted.
    constexpr size_t kRowsPerTurn = 256;
    constexpr size_t kBytesPerTurn = 256 * 1024;
    ItemLoader loader(writer.store(), writer.tenant().id, writer.tenant().is_new, make_tracking_sorter());
    for (changes_.rewind(); !changes_.done();) {
        loader.insert_batch([&] {
            const Microseconds now = loader.now();
            for (size_t count = 0, bytes = 0;
                 !changes_.done() && count < kRowsPerTurn && bytes < kBytesPerTurn;
                 changes_.advance(), ++count) {
                const RowChange change = RowChange::unpack(changes_.current().value);
                const auto insert = [&](const TableRow& row) {
                    ItemEdit edit(writer, blank_item(writer.tenant().id, change.item), {});
                    const Microseconds time = row.created_at().value_or(now);
                    edit.set_created_at(TIMESTAMP_NOT_FINITE(time) ? now : time, loader.is_in_sequence(time));
                    apply(change, row, editor, edit);
                    if (std::optional<Item> item = edit.take_new_row(loader.next_number())) {
                        bytes += item->packed_taggings.size() + item->packed_values.size();
                        loader.add(std::move(*item));
                    }
                };
                if (!is_new_row(change) || loader.is_taken(change.item) ||
                    !rows_.fetch(change.place, insert)) {
                    existing.add(changes_.current().key, changes_.current().value);
                }
            }
        });
    }
    loader.finish();
}

void TenantBatch::write_singly(Writer& writer, const RowEditor& editor, pg::Sorter& changes) {
    for (changes.rewind(); !changes.done(); changes.advance()) {
        const RowChange change = RowChange::unpack(changes.current().value);
        bool existed = false;
        bool written = false;
        rows_.fetch(change.place, [&](const TableRow& row) {
            edit_item(writer, change.item, {}, IfMissing::Create, [&](ItemEdit& edit) {
                existed = !edit.is_new();
                written = existed || change.kind != RowChange::Kind::Updated;
                if (written) {
                    apply(change, row, editor, edit);
                }
            });
        });
        if (!written) {
            findings_.try_again(unplaced(change));
        } else if (existed && change.kind == RowChange::Kind::Inserted) {
            only_row_of(change.item);
        }
        findings_.met_taken_key |=
            existed && change.kind != RowChange::Kind::Updated && change.kind != RowChange::Kind::Loaded;
    }
    changes.close();
}

void TenantBatch::write(Hold hold, std::span<const std::string> fields_to_unset) {
    if (count_ == 0) {
        return;
    }
    write_tenant_unchecked(tenant_, hold, IfMissing::Create, [&](Writer& writer) {
        writer.speak_for_tracked_tables();
        if (names_a_scope_) {
            note_use_of_scopes(writer.store(), writer.tenant());
        }
        const RowEditor editor(mapping_, refusals_, writer, define_fields(writer));
        if (carries_) {
            for (const Field& field : fields_of(writer.store(), writer.tenant())) {
                own_fields_.push_back(writable_field(writer, field.name));
            }
        }
        for (const std::string& name : fields_to_unset) {
            std::ranges::copy_if(unpack_fields(writer.tenant().packed_fields),
                                 std::back_inserter(fields_to_unset_),
                                 [&](const Field& field) { return field.name == name; });
        }
        if (spellings_.size() > 0) {
            find_or_create_tags(writer);
            writer.policy().load();
        }
        if (new_rows_ < kFewestRowsInBulk) {
            write_singly(writer, editor, changes_);
            return;
        }
        pg::Sorter existing = make_tracking_sorter();
        insert_in_bulk(writer, editor, existing);
        changes_.close();
        write_singly(writer, editor, existing);
    });
}

}  // namespace tagging
