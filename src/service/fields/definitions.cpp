#include "service/fields/definitions.h"

namespace tagging {

std::vector<Field> fields_of(pg::Store& store, const Tenant& tenant) {
    std::vector<Field> fields = unpack_fields(tenant.packed_fields);
    for (Field& field : default_fields(store)) {
        if (std::ranges::find(fields, field.name, &Field::name) == fields.end()) {
            fields.push_back(std::move(field));
        }
    }
    return fields;
}

Field field_named(pg::Store& store, const Tenant& tenant, std::string_view name) {
    if (std::optional<Field> built_in = built_in_field(name)) {
        return std::move(*built_in);
    }
    for (Field& field : unpack_fields(tenant.packed_fields)) {
        if (field.name == name) {
            return std::move(field);
        }
    }
    std::string known = "created_at, item_type";
    for (Field& field : fields_of(store, tenant)) {
        if (field.name == name) {
            return std::move(field);
        }
        known += concat(", ", field.name);
    }
    throw Error(sqlstate::kBadArgument, concat("field ", in_quotes(name), " does not exist"),
                concat("The fields are: ", known, "."), "tagging.define_field adds one.");
}

// In a filter, a dollar sign starts an operator.
void check_field_name(std::string_view name) {
    if (built_in_field(name)) {
        throw Error(sqlstate::kBadArgument, concat("field ", in_quotes(name), " is built in"));
    }
    if (name.empty() || name.size() > kMaxFieldNameBytes || name.starts_with('$') || name.starts_with(' ') ||
        name.ends_with(' ')) {
        throw Error(sqlstate::kBadArgument, concat("invalid field name ", in_quotes(name)),
                    concat("A name has 1 to ", kMaxFieldNameBytes,
                           " bytes, does not start with \"$\", and has no space at either end."));
    }
}

}  // namespace tagging
