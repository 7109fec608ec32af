// Defining fields and setting their values, as users ask for it.
#pragma once

#include "service/fields/values.h"
#include "service/write/item_edit.h"

namespace tagging {

// No tenant means every tenant. Each returns false if it changed nothing.
bool define_field(std::optional<std::string_view> tenant, std::string_view name, FieldType type);
bool drop_field(std::optional<std::string_view> tenant, std::string_view name);

// Throws 42710 if the field has another type. It must come before the writer locks an item.
bool define_field(Writer& writer, std::string_view name, FieldType type);

// A field whose values can be stored. Throws 22023 if there is none. It too must come before any item's lock.
Field writable_field(Writer& writer, std::string_view name);

// The same for the entries of a JSON object. No value unsets a field.
using GivenValues = std::vector<std::pair<Field, std::optional<FieldValue>>>;
GivenValues given_values(Writer& writer, const pg::Json& object);

void set_values(ItemEdit& edit, const GivenValues& values);

void set_fields(std::string_view tenant, std::string_view item, const pg::Json& fields,
                const Placement& placement, Actor actor);

}  // namespace tagging
