#include "pg/json_builder.h"

#include <algorithm>
#include <charconv>

extern "C" {
#include <utils/fmgrprotos.h>
}

namespace tagging::pg {
namespace {

JsonbValue borrowed_string(std::string_view text) {
    return {jbvString, {.string = {static_cast<int>(text.size()), const_cast<char*>(text.data())}}};
}

}  // namespace

JsonbValue JsonBuilder::of(std::string_view text) {
    char* copy = memory_.allocate_object<char>(text.size());
    return borrowed_string({copy, text.copy(copy, text.size())});
}

JsonbValue JsonBuilder::of(int64_t number) {
    return {jbvNumeric, {.numeric = call([&] { return int64_to_numeric(number); })}};
}

// Through its shortest exact text, since the server's cast keeps only 15 digits.
JsonbValue JsonBuilder::of(double number) {
    std::array<char, 32> text{};
    std::to_chars(text.data(), &text.back(), number);
    return {jbvNumeric,
            {.numeric = call([&] {
                 return DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(text.data()),
                                                            ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
             })}};
}

// The stored form has its keys in order of length, and then of bytes.
JsonbValue JsonBuilder::object(std::span<const Entry> entries) {
    const std::span pairs(memory_.allocate_object<JsonbPair>(entries.size()), entries.size());
    std::ranges::transform(entries, pairs.begin(), [](const Entry& entry) {
        return JsonbPair{borrowed_string(entry.first), entry.second, 0};
    });
    std::ranges::sort(pairs, {}, [](const JsonbPair& pair) {
        const auto& key = pair.key.val.string;
        return std::pair(key.len, std::string_view(key.val, key.len));
    });
    return {jbvObject, {.object = {static_cast<int>(pairs.size()), pairs.data()}}};
}

Raw JsonBuilder::jsonb_of(Value value) {
    return {call([&] { return JsonbPGetDatum(JsonbValueToJsonb(&value)); })};
}

}  // namespace tagging::pg
