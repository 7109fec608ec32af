#include "service/write/fields.h"

#include "service/fields/definitions.h"
#include "service/write/sweeps.h"
#include "storage/tenants/sweep_waits.h"

extern "C" {
#include <datatype/timestamp.h>
}

namespace tagging {
namespace {

// Returns false if the field is there already.
bool check_room_for(const std::vector<Field>& fields, std::string_view name, FieldType type,
                    std::string_view tenant) {
    const std::string whose = tenant.empty() ? "every tenant" : concat("tenant ", in_quotes(tenant));
    const auto same = std::ranges::find(fields, name, &Field::name);
    if (same != fields.end() && same->type != type) {
        throw Error(sqlstate::kTaken,
                    concat("field ", in_quotes(name), " already has the type ", name_of(same->type)),
                    concat("It is defined for ", whose, "."),
                    "tagging.drop_field removes it, with its values.");
    }
    if (same == fields.end() && fields.size() >= kMaxFields) {
        throw Error(sqlstate::kPastLimit, concat("too many fields for ", whose),
                    concat("The limit is ", kMaxFields, ", and ", in_quotes(name), " would be one more."));
    }
    return same == fields.end();
}

// Gives the field the lowest id that is free.
bool add_to_tenant(Writer& writer, std::string_view name, FieldType type) {
    bool added = false;
    change_fields(writer.store(), writer.tenant(), [&](std::vector<Field>& fields) {
        added = check_room_for(fields, name, type, writer.tenant().name);
        auto place = fields.begin();
        FieldId id = kFirstDefinedField;
        for (; place != fields.end() && place->id == id; ++place) {
            ++id;
        }
        if (added) {
            fields.insert(place, {id, type, std::string(name)});
        }
    });
    return added;
}

std::optional<Field> own_field(const Tenant& tenant, std::string_view name) {
    const std::vector<Field> fields = unpack_fields(tenant.packed_fields);
    const auto field = std::ranges::find(fields, name, &Field::name);
    return field != fields.end() ? std::optional(*field) : std::nullopt;
}

bool drop_from_tenant(std::string_view tenant, std::string_view name) {
    if (!sweep_has_work(tenant, Right::Curate,
                        [&](Reader& reader) { return own_field(reader.tenant, name).has_value(); })) {
        return false;
    }
    bool dropped = false;
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        if (const std::optional<Field> field = own_field(writer.tenant(), name)) {
            writer.emit({.kind = "field_dropped", .detail = JsonObject().add("field", name).text()});
            writer.emit_no_events();
            sweep_items(
                writer,
                find_items(writer,
                           [&](Reader& reader) { return reader.index.fields().items_with(field->id); }),
                {}, [&](ItemEdit& edit) { edit.set_field(*field, std::nullopt); });
            change_fields(writer.store(), writer.tenant(), [&](std::vector<Field>& fields) {
                fields.erase(std::ranges::find(fields, field->id, &Field::id));
            });
            dropped = true;
        }
    });
    return dropped;
}

template <typename Change>
bool change_defaults(Change change) {
    require_right_on_all_tenants(Right::Curate);
    require_writable();
    pg::Store store(pg::Access::Write);
    const bool changed = change(store);
    store.close();
    return changed;
}

}  // namespace

bool define_field(Writer& writer, std::string_view name, FieldType type) {
    check_field_name(name);
    const bool is_new =
        check_room_for(fields_of(writer.store(), writer.tenant()), name, type, writer.tenant().name);
    if (own_field(writer.tenant(), name) || !add_to_tenant(writer, name, type) || !is_new) {
        return false;
    }
    writer.emit({.kind = "field_defined",
                 .detail = JsonObject().add("field", name).add("type", name_of(type)).text()});
    return true;
}

bool define_field(std::optional<std::string_view> tenant, std::string_view name, FieldType type) {
    check_field_name(name);
    bool defined = false;
    if (tenant) {
        write_tenant(*tenant, Right::Curate, Hold::Write, IfMissing::Create,
                     [&](Writer& writer) { defined = define_field(writer, name, type); });
        return defined;
    }
    return change_defaults([&](pg::Store& store) {
        while (!defined && check_room_for(default_fields(store), name, type, {})) {
            for_each_tenant(store, std::nullopt, [&](const Tenant& one) {
                if (!one.packed_fields.empty() && one.presence != Presence::Away) {
                    check_room_for(fields_of(store, one), name, type, one.name);
                }
            });
            defined = add_default_field(store, name, type);
        }
        return defined;
    });
}

bool drop_field(std::optional<std::string_view> tenant, std::string_view name) {
    check_field_name(name);
    if (tenant) {
        require_right(Right::Curate, *tenant);
        require_untracked_field(tenant, name);
        pg::Store store(pg::Access::Read);
        if (std::ranges::count(default_fields(store), name, &Field::name) > 0) {
            throw Error(sqlstate::kBadArgument,
                        concat("field ", in_quotes(name), " is defined for every tenant"), {},
                        "A NULL tenant drops it from all of them.");
        }
        store.close();
        return drop_from_tenant(*tenant, name);
    }
    std::vector<std::string> tenants;
    bool dropped = change_defaults([&](pg::Store& store) {
        require_untracked_field(tenant, name);
        for_each_tenant(store, std::nullopt, [&](const Tenant& one) {
            if (one.presence != Presence::Away && own_field(one, name)) {
                tenants.push_back(one.name);
            }
        });
        return drop_default_field(store, name);
    });
    std::ranges::for_each(tenants, wait_for_open_writes);
    for (const std::string& one : tenants) {
        dropped = drop_from_tenant(one, name) || dropped;
    }
    return dropped;
}

Field writable_field(Writer& writer, std::string_view name) {
    Field field = field_named(writer.store(), writer.tenant(), name);
    if (field.id == kItemTypeField) {
        throw Error(sqlstate::kBadArgument, "field \"item_type\" cannot be set",
                    "It is what comes before the last colon of the item's key.");
    }
    if (field.id != kIdOfUnusedField) {
        return field;
    }
    define_field(writer, name, field.type);
    return own_field(writer.tenant(), name).value();
}

GivenValues given_values(Writer& writer, const pg::Json& object) {
    if (object.kind() != pg::Json::Kind::Object) {
        throw Error(sqlstate::kBadArgument, concat("fields must be a JSON object, not ", object.kind_name()));
    }
    GivenValues values;
    for (const auto& [name, json] : object.entries()) {
        auto& [field, value] = values.emplace_back(writable_field(writer, name), std::nullopt);
        if (json.kind() != pg::Json::Kind::Null) {
            value = field_value_of(field, json);
        }
        if (field.id == kCreatedAtField && (!value || TIMESTAMP_NOT_FINITE(value->number))) {
            fail_on_bad_value(field, "Every item has a finite time of creation.");
        }
    }
    return values;
}

void set_values(ItemEdit& edit, const GivenValues& values) {
    for (const auto& [field, value] : values) {
        field.id == kCreatedAtField ? edit.set_created_at(value.value().number)
                                    : edit.set_field(field, value);
    }
}

void set_fields(std::string_view tenant, std::string_view item, const pg::Json& fields,
                const Placement& placement, Actor actor) {
    write_tenant(tenant, Right::Write, Hold::Write, IfMissing::Create, [&](Writer& writer) {
        if (!placement.scope.value_or("").empty()) {
            note_use_of_scopes(writer.store(), writer.tenant());
        }
        const GivenValues values = given_values(writer, fields);
        edit_item(writer, item, actor, IfMissing::Create, [&](ItemEdit& edit) {
            edit.place(placement);
            set_values(edit, values);
        });
    });
}

}  // namespace tagging
