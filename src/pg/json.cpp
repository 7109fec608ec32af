#include "pg/json.h"

#include <array>

extern "C" {
#include <utils/fmgrprotos.h>
}

namespace tagging::pg {

Json Json::of(Raw jsonb) {
    Json json;
    call([&] {
        Jsonb* whole = DatumGetJsonbP(jsonb.datum);
        if (!JsonbExtractScalar(&whole->root, &json.value_)) {
            JsonbToJsonbValue(whole, &json.value_);
        }
    });
    return json;
}

Json::Kind Json::kind() const {
    switch (value_.type) {
        case jbvBool:
            return Kind::Boolean;
        case jbvNumeric:
            return Kind::Number;
        case jbvString:
            return Kind::String;
        case jbvBinary:
            return JsonContainerIsObject(value_.val.binary.data) ? Kind::Object : Kind::Array;
        default:
            return Kind::Null;
    }
}

std::string_view Json::kind_name() const {
    constexpr std::array<std::string_view, 6> kNames = {"null",     "a boolean", "a number",
                                                        "a string", "an array",  "an object"};
    return kNames[static_cast<size_t>(kind())];
}

std::string Json::number() const {
    return decimal_of(NumericGetDatum(value_.val.numeric));
}

std::vector<std::pair<std::string_view, Json>> Json::entries() const {
    std::vector<std::pair<std::string_view, Json>> entries(size());
    call([&] {
        JsonbIterator* iterator = JsonbIteratorInit(value_.val.binary.data);
        Json next;
        size_t count = 0;
        for (JsonbIteratorToken token;
             (token = JsonbIteratorNext(&iterator, &next.value_, true)) != WJB_DONE;) {
            if (token == WJB_KEY) {
                entries[count].first = next.string();
            } else if (token == WJB_VALUE || token == WJB_ELEM) {
                entries[count++].second = next;
            }
        }
    });
    return entries;
}

std::string decimal_of(Datum numeric) {
    char* digits = call([&] { return DatumGetCString(DirectFunctionCall1(numeric_out, numeric)); });
    std::string copy = digits;
    pfree(digits);
    return copy;
}

}  // namespace tagging::pg
