// The table of the fields that every tenant has.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

struct DefaultField : pg::Stored {
    static inline const pg::TableName kTable{"default_fields", "name type", {"default_fields_pkey"}};

    std::string name;
    int16_t type = 0;

    auto fields() { return std::tie(name, type); }
};

// A field that a tenant has not copied yet has this id, under which no value is ever stored.
inline constexpr FieldId kIdOfUnusedField = kFirstDefinedField + kMaxFields;

inline std::vector<Field> default_fields(pg::Store& store) {
    std::vector<Field> fields;
    store.scan<DefaultField>(pg::Where(), [&](const DefaultField& row) {
        if (row.type < 0 || row.type >= std::ssize(kFieldTypeNames)) {
            throw Error(sqlstate::kCorrupt, concat("field ", in_quotes(row.name), " has an impossible type"));
        }
        fields.push_back({kIdOfUnusedField, static_cast<FieldType>(row.type), row.name});
    });
    return fields;
}

// Returns false if another has added that name meanwhile.
inline bool add_default_field(pg::Store& store, std::string_view name, FieldType type) {
    DefaultField row{{}, std::string(name), static_cast<int16_t>(type)};
    return store.insert_if_absent<DefaultField>(0, pg::Where().is(name), [&] { store.insert(row); });
}

inline bool drop_default_field(pg::Store& store, std::string_view name) {
    const auto row = store.find_and_lock<DefaultField>(pg::Where().is(name), LockTupleExclusive);
    if (row) {
        store.erase(*row);
    }
    return row.has_value();
}

}  // namespace tagging
