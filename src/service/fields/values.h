// The values of fields, to and from JSON and the columns of users' tables. A value is kept exactly, or
// refused.
#pragma once

#include "core/base/json.h"
#include "core/records/fields.h"
#include "pg/json.h"

namespace tagging {

// No value for a type that no field can hold. A domain counts as its base type.
std::optional<FieldType> field_type_for(Oid column_type, int32_t typmod = -1);
Oid sql_type_of(FieldType type);

// These throw 22023 for a value that does not fit the field, and 22001 for too long a text.
FieldValue field_value_of(const Field& field, const pg::Json& json);
FieldValue field_value_of(const Field& field, Datum datum, Oid column_type);

// The same with no limit on a text, for a value that is only compared.
FieldValue compared_value_of(const Field& field, const pg::Json& json);

[[noreturn]] void fail_on_bad_value(const Field& field, std::string detail, std::string hint = {});

// In the form that field_value_of reads.
JsonScalar json_scalar_of(FieldType type, const FieldValue& value);

JsonObject json_of_values(const std::vector<Field>& fields, std::string_view packed_values);

}  // namespace tagging
