#include "service/fields/values.h"

#include <cmath>

#include "core/records/tagging.h"
#include "pg/parse.h"
#include "service/fields/words.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/date.h>
#include <utils/datetime.h>
#include <utils/fmgrprotos.h>
#include <utils/json.h>
#include <utils/lsyscache.h>
}

namespace tagging {
namespace {

using Kind = pg::Json::Kind;

int64_t exact_integer(const Field& field, std::string_view decimal) {
    int64_t number = 0;
    const auto [end, error] = std::from_chars(decimal.begin(), decimal.end(), number);
    if (error != std::errc() || decimal.find_first_not_of(".0", end - decimal.begin()) != std::string::npos) {
        fail_on_bad_value(field, concat(in_quotes(decimal), " is not a whole number that fits."));
    }
    return number;
}

std::string significant_digits(std::string_view number) {
    std::string digits(number.substr(0, number.find('e')));
    std::erase_if(digits, [](char character) { return character < '0' || character > '9'; });
    digits.erase(digits.find_last_not_of('0') + 1);
    return digits.erase(0, digits.find_first_not_of('0'));
}

// A decimal fits if its float prints as it again: in the shortest way, or to as many digits as it has.
int64_t exact_float(const Field& field, std::string_view decimal) {
    double number = 0;
    const std::string digits = significant_digits(decimal);
    const auto prints_again = [&](auto... precision) {
        std::array<char, 800> text;
        const auto [end, error] =
            std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific, precision...);
        return error == std::errc() && significant_digits({text.begin(), end}) == digits;
    };
    if (std::from_chars(decimal.begin(), decimal.end(), number).ec != std::errc() ||
        !(prints_again() || prints_again(static_cast<int>(digits.size()) - 1))) {
        fail_on_bad_value(field, concat("A float8 cannot hold ", in_quotes(decimal), " exactly."));
    }
    return ordinal_of(number);
}

Datum parse_for(const Field& field, std::string_view text) {
    try {
        return pg::parse_value(sql_type_of(field.type), text);
    } catch (const Error& error) {
        fail_on_bad_value(field, concat("The server says: ", error.message, "."));
    }
}

// The server would also read "now", dates that depend on DateStyle, and fractions that it rounds.
int64_t exact_time(const Field& field, std::string_view text) {
    constexpr size_t kFewestYearDigits = 4;
    constexpr size_t kMonthAndDayBytes = 6;
    constexpr size_t kFractionDigits = 6;
    constexpr std::string_view kDigits = "0123456789";
    if (text == "infinity" || text == "-infinity") {
        return DatumGetTimestampTz(parse_for(field, text));
    }
    const std::string_view era = text.ends_with(" BC") ? " BC" : "";
    const std::string_view iso = text.substr(0, text.size() - era.size());
    const size_t year_end = iso.find_first_not_of(kDigits);
    if (year_end < kFewestYearDigits || year_end >= iso.size() || iso[year_end] != '-' ||
        iso.size() < year_end + kMonthAndDayBytes ||
        iso.find_first_not_of("0123456789-:.+ TtZz") != std::string::npos) {
        fail_on_bad_value(field, concat(in_quotes(text), " is not a time in ISO 8601."),
                          "Write it as 2024-01-31 or 2024-01-31T12:00:00Z.");
    }
    if (const size_t dot = iso.find('.'); dot != std::string_view::npos) {
        const std::string_view fraction =
            iso.substr(dot + 1, iso.find_first_not_of(kDigits, dot + 1) - dot - 1);
        if (fraction.find_first_not_of('0', kFractionDigits) != std::string_view::npos) {
            fail_on_bad_value(field, concat(in_quotes(text), " is finer than a microsecond."));
        }
    }
    const bool has_zone = iso.find_first_of("Zz+-", year_end + kMonthAndDayBytes) != std::string_view::npos;
    return DatumGetTimestampTz(parse_for(field, concat(iso, has_zone ? "" : " +00", era)));
}

FieldValue within_limit(const Field& field, FieldValue value) {
    if (field.type == FieldType::Text && value.text.size() > kMaxFieldTextBytes) {
        throw Error(
            sqlstate::kTooLong, concat("value of field ", in_quotes(field.name), " is too long"),
            concat("It has ", value.text.size(), " bytes, and the limit is ", kMaxFieldTextBytes, "."),
            "A field of type tsvector can hold the words of a long text.");
    }
    return value;
}

std::string_view output_of(Datum datum, Oid type) {
    return pg::call([&] {
        Oid function = InvalidOid;
        bool is_varlena = false;
        getTypeOutputInfo(type, &function, &is_varlena);
        return OidOutputFunctionCall(function, datum);
    });
}

// A date, or a time with no zone, is taken as UTC, so that no session's setting changes what is stored.
FieldValue value_of_column(const Field& field, Datum datum, Oid type) {
    switch (type) {
        case BOOLOID:
            return {DatumGetBool(datum) ? 1 : 0};
        case INT2OID:
            return {DatumGetInt16(datum)};
        case INT4OID:
            return {DatumGetInt32(datum)};
        case INT8OID:
        case TIMESTAMPOID:
        case TIMESTAMPTZOID:
            return {DatumGetInt64(datum)};
        case DATEOID:
            return {DatumGetTimestamp(pg::call([&] { return DirectFunctionCall1(date_timestamp, datum); }))};
        case FLOAT4OID:
            return {ordinal_of(as_written(DatumGetFloat4(datum)))};
        case FLOAT8OID:
            return {ordinal_of(DatumGetFloat8(datum))};
        case NUMERICOID:
            return {(field.type == FieldType::Bigint ? exact_integer : exact_float)(field,
                                                                                    pg::decimal_of(datum))};
        case TEXTOID:
        case VARCHAROID:
            return {0, pg::copy_of(datum)};
        case BPCHAROID:
            return {0, pg::copy_of(pg::call([&] { return DirectFunctionCall1(rtrim1, datum); }))};
        case TSVECTOROID:
            return {0, words_of(datum)};
        default:
            const Oid base = pg::call([&] { return getBaseType(type); });
            return base != type ? value_of_column(field, datum, base)
                                : FieldValue{0, std::string(output_of(datum, type))};
    }
}

}  // namespace

std::optional<FieldType> field_type_for(Oid column_type, int32_t typmod) {
    // A numeric's typmod holds its precision and, in the low bits, its scale.
    constexpr int kScaleBits = 0xFFFF;
    if (pg::call([&] { return get_typtype(column_type); }) == '\0') {
        return std::nullopt;
    }
    switch (const Oid type = pg::call([&] { return getBaseTypeAndTypmod(column_type, &typmod); }); type) {
        case INT2OID:
        case INT4OID:
        case INT8OID:
            return FieldType::Bigint;
        case FLOAT4OID:
        case FLOAT8OID:
            return FieldType::Float8;
        case NUMERICOID:
            return typmod >= 0 && ((typmod - VARHDRSZ) & kScaleBits) == 0 ? FieldType::Bigint
                                                                          : FieldType::Float8;
        case DATEOID:
        case TIMESTAMPOID:
        case TIMESTAMPTZOID:
            return FieldType::Timestamptz;
        case BOOLOID:
            return FieldType::Boolean;
        case TSVECTOROID:
            return FieldType::Tsvector;
        default:
            char category = 0;
            bool is_preferred = false;
            pg::call([&] { get_type_category_preferred(type, &category, &is_preferred); });
            const bool is_text =
                type == UUIDOID || category == TYPCATEGORY_STRING || category == TYPCATEGORY_ENUM;
            return is_text ? std::optional(FieldType::Text) : std::nullopt;
    }
}

Oid sql_type_of(FieldType type) {
    constexpr std::array<Oid, kFieldTypeNames.size()> kTypes = {INT8OID, FLOAT8OID, TIMESTAMPTZOID,
                                                                BOOLOID, TEXTOID,   TSVECTOROID};
    return kTypes[static_cast<size_t>(type)];
}

void fail_on_bad_value(const Field& field, std::string detail, std::string hint) {
    throw Error(sqlstate::kBadArgument,
                concat("invalid value for field ", in_quotes(field.name), " of type ", name_of(field.type)),
                std::move(detail), std::move(hint));
}

FieldValue compared_value_of(const Field& field, const pg::Json& json) {
    const Kind kind = json.kind();
    if (kind == Kind::Number && (field.type == FieldType::Bigint || field.type == FieldType::Float8)) {
        return {(field.type == FieldType::Bigint ? exact_integer : exact_float)(field, json.number())};
    }
    if (kind == Kind::Boolean && field.type == FieldType::Boolean) {
        return {json.boolean() ? 1 : 0};
    }
    if (kind == Kind::String) {
        const std::string_view text = json.string();
        if (field.type == FieldType::Text) {
            return {0, std::string(text)};
        }
        if (field.type == FieldType::Timestamptz) {
            return {exact_time(field, text)};
        }
        if (field.type == FieldType::Tsvector) {
            return {0, words_of(parse_for(field, text))};
        }
        // JSON has no numbers for these.
        if (field.type == FieldType::Float8 && (text == "NaN" || text == "Infinity" || text == "-Infinity")) {
            return {exact_float(field, text)};
        }
        fail_on_bad_value(field, concat("It is the string ", in_quotes(text), "."));
    }
    fail_on_bad_value(field, concat("It is ", json.kind_name(), "."));
}

FieldValue field_value_of(const Field& field, const pg::Json& json) {
    return within_limit(field, compared_value_of(field, json));
}

FieldValue field_value_of(const Field& field, Datum datum, Oid column_type) {
    return within_limit(field, value_of_column(field, datum, column_type));
}

JsonScalar json_scalar_of(FieldType type, const FieldValue& value) {
    if (type == FieldType::Bigint) {
        return value.number;
    }
    if (type == FieldType::Boolean) {
        return value.number != 0;
    }
    if (type == FieldType::Text) {
        return value.text;
    }
    if (type == FieldType::Timestamptz) {
        std::array<char, MAXDATELEN + 1> text{};
        const int utc = 0;
        pg::call([&] {
            JsonEncodeDateTime(text.data(), TimestampTzGetDatum(value.number), TIMESTAMPTZOID, &utc);
        });
        return std::string(text.data());
    }
    if (type == FieldType::Tsvector) {
        const Datum vector = tsvector_of(value.text);
        char* text = pg::call([&] { return DatumGetCString(DirectFunctionCall1(tsvectorout, vector)); });
        std::string copy = text;
        pfree(text);
        pfree(DatumGetPointer(vector));
        return copy;
    }
    const double number = float_with(value.number);
    if (std::isfinite(number)) {
        return number;
    }
    return std::string(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
}

JsonObject json_of_values(const std::vector<Field>& fields, std::string_view packed_values) {
    JsonObject object;
    for (const auto& [id, type, value] : unpack_values(packed_values)) {
        if (const auto field = std::ranges::find(fields, id, &Field::id); field != fields.end()) {
            object.add(field->name, json_scalar_of(type, value));
        }
    }
    return object;
}

}  // namespace tagging
