#include "core/records/fields.h"

#include <cmath>

namespace tagging {
namespace {

// The server's limits on a tsvector.
constexpr size_t kMaxWordBytes = 2047;
constexpr size_t kMaxPositions = 256;

[[noreturn]] void fail_on_corrupt_fields() {
    throw Error(sqlstate::kCorrupt, "stored fields are corrupt");
}

void put_head(std::string& out, FieldId field, FieldType type) {
    out.append({static_cast<char>(field), static_cast<char>(type)});
}

// `field` comes in as the one before.
FieldType read_head(ByteReader& reader, FieldId& field) {
    const FieldId previous = std::exchange(field, reader.byte());
    const auto type = static_cast<FieldType>(reader.byte());
    reader.require(field > previous && field >= kFirstDefinedField &&
                   field < kFirstDefinedField + kMaxFields && type <= FieldType::Tsvector);
    return type;
}

void for_each_value(std::string_view packed, auto visit) {
    FieldId field = 0;
    for (ByteReader reader(packed, fail_on_corrupt_fields); !reader.done();) {
        const FieldType type = read_head(reader, field);
        const int64_t number = is_numeric(type) ? reader.signed_varint() : 0;
        visit(field, type, number, is_numeric(type) ? std::string_view() : reader.text());
    }
}

}  // namespace

std::optional<Field> built_in_field(std::string_view name) {
    if (name == "created_at") {
        return Field{kCreatedAtField, FieldType::Timestamptz, std::string(name)};
    }
    if (name == "item_type") {
        return Field{kItemTypeField, FieldType::Text, std::string(name)};
    }
    return std::nullopt;
}

std::string pack_fields(const std::vector<Field>& fields) {
    std::string packed;
    for (const Field& field : fields) {
        put_head(packed, field.id, field.type);
        put_text(packed, field.name);
    }
    return packed;
}

std::vector<Field> unpack_fields(std::string_view packed) {
    std::vector<Field> fields;
    FieldId id = 0;
    for (ByteReader reader(packed, fail_on_corrupt_fields); !reader.done();) {
        const FieldType type = read_head(reader, id);
        fields.push_back({id, type, std::string(reader.text())});
    }
    return fields;
}

int64_t ordinal_of(double value) {
    if (std::isnan(value)) {
        return INT64_MAX;
    }
    const auto magnitude = std::bit_cast<int64_t>(std::abs(value));
    return value < 0 ? -magnitude : magnitude;
}

double float_with(int64_t ordinal) {
    return ordinal < 0 ? -std::bit_cast<double>(wrapping_subtract(0, ordinal))
                       : std::bit_cast<double>(ordinal);
}

std::string pack_values(const std::vector<StoredValue>& values) {
    std::string packed;
    for (const auto& [field, type, value] : values) {
        put_head(packed, field, type);
        is_numeric(type) ? put_signed(packed, value.number) : put_text(packed, value.text);
    }
    return packed;
}

std::vector<StoredValue> unpack_values(std::string_view packed) {
    std::vector<StoredValue> values;
    for_each_value(packed, [&](FieldId field, FieldType type, int64_t number, std::string_view text) {
        values.push_back({field, type, {number, std::string(text)}});
    });
    return values;
}

std::optional<FieldValue> value_in(std::string_view packed, FieldId field) {
    std::optional<FieldValue> value;
    for_each_value(packed, [&](FieldId one, FieldType /*type*/, int64_t number, std::string_view text) {
        if (one == field) {
            value = {number, std::string(text)};
        }
    });
    return value;
}

void pack_word(std::string& words, std::string_view word, std::span<const uint16_t> positions) {
    put_text(words, word);
    put_varint(words, positions.size());
    // With the weight in the low bits, an early position takes one byte.
    for (const uint16_t position : positions) {
        put_varint(words, std::rotl(position, 2));
    }
}

void for_each_word(std::string_view words,
                   const std::function<void(std::string_view, std::span<const uint16_t>)>& visit) {
    std::array<uint16_t, kMaxPositions> positions;
    for (ByteReader reader(words, fail_on_corrupt_fields); !reader.done();) {
        const std::string_view word = reader.text();
        const uint64_t count = reader.varint();
        reader.require(word.size() <= kMaxWordBytes && count <= kMaxPositions);
        for (size_t i = 0; i < count; ++i) {
            positions[i] = std::rotr(static_cast<uint16_t>(reader.varint()), 2);
        }
        visit(word, std::span(positions).first(count));
    }
}

}  // namespace tagging
