#include "service/fields/definitions.h"

#include "pg/select.h"
#include "service/fields/values.h"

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

FieldType field_type_of(const Mapping& mapping, size_t column) {
    const MappedColumn& mapped = mapping.columns[column];
    // The text of a time of day sorts as the time does.
    const std::optional<FieldType> type =
        mapped.type == TIMEOID ? FieldType::Text : field_type_for(mapped.type, mapped.typmod);
    if (!type) {
        throw Error(
            sqlstate::kWrongType, concat(mapping.describe(column), " cannot be a field"),
            concat("It has type ", pg::name_of_type(mapped.type),
                   ", and must be a number, a boolean, a date, a time, text, an enum, uuid or tsvector."),
            "A stored generated column can convert it.");
    }
    return *type;
}

std::vector<Field> usable_fields_of(pg::Store& store, const Tenant& tenant) {
    std::vector<Field> fields = fields_of(store, tenant);
    const auto tables = tracked_tables();
    for (const SharedMapping& table : *tables) {
        for (size_t column = kFirstFieldColumn; table->reaches(tenant.name) && column < table->columns.size();
             ++column) {
            // A column has no name if its table has just been dropped.
            if (const std::string& name = table->columns[column].field;
                table->has(column) && std::ranges::count(fields, name, &Field::name) == 0) {
                fields.push_back({kIdOfUnusedField, field_type_of(*table, column), name});
            }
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
    for (Field& field : usable_fields_of(store, tenant)) {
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
