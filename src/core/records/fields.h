// Fields: a tenant's definitions, an item's values, and the packed forms of both.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

// The numbers are stored.
enum class FieldType : uint8_t { Bigint, Float8, Timestamptz, Boolean, Text, Tsvector };
inline constexpr std::array<std::string_view, 6> kFieldTypeNames = {"bigint",  "float8", "timestamptz",
                                                                    "boolean", "text",   "tsvector"};

inline std::string_view name_of(FieldType type) {
    return kFieldTypeNames[static_cast<size_t>(type)];
}

inline bool is_numeric(FieldType type) {
    return type < FieldType::Text;
}

inline constexpr FieldId kCreatedAtField = 1;
inline constexpr FieldId kItemTypeField = 2;
inline constexpr FieldId kFirstDefinedField = 3;

inline constexpr size_t kMaxFields = 32;
inline constexpr size_t kMaxFieldNameBytes = 63;
inline constexpr size_t kMaxFieldTextBytes = 2000;

struct Field {
    FieldId id = 0;
    FieldType type = FieldType::Bigint;
    std::string name;

    [[nodiscard]] bool is_built_in() const { return id < kFirstDefinedField; }
};

std::optional<Field> built_in_field(std::string_view name);

std::string pack_fields(const std::vector<Field>& fields);
std::vector<Field> unpack_fields(std::string_view packed);

// Values of one type compare as these do.
struct FieldValue {
    int64_t number = 0;     // of a numeric type; for a float8, its ordinal
    std::string text = {};  // of a text, or the packed words of a tsvector

    auto operator<=>(const FieldValue&) const = default;
};

// Ordinals sort as the server sorts floats: the two zeros are equal, and NaN comes last.
int64_t ordinal_of(double value);
double float_with(int64_t ordinal);

// It names its type, so that an item can be indexed without the definitions.
struct StoredValue {
    FieldId field = 0;
    FieldType type = FieldType::Bigint;
    FieldValue value;

    bool operator==(const StoredValue&) const = default;
};

// In the order of their fields.
std::string pack_values(const std::vector<StoredValue>& values);
std::vector<StoredValue> unpack_values(std::string_view packed);
std::optional<FieldValue> value_in(std::string_view packed, FieldId field);

// A word of a tsvector. Each position has its weight in the top two bits.
void pack_word(std::string& words, std::string_view word, std::span<const uint16_t> positions);
void for_each_word(std::string_view words,
                   const std::function<void(std::string_view, std::span<const uint16_t>)>& visit);

// What comes before the last colon of an item's key.
inline std::optional<std::string_view> item_type_of(std::string_view key) {
    const size_t colon = key.rfind(':');
    return colon != std::string_view::npos ? std::optional(key.substr(0, colon)) : std::nullopt;
}

inline std::string_view item_id_of(std::string_view key) {
    return key.substr(key.rfind(':') + 1);
}

}  // namespace tagging
