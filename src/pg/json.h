// Reading a jsonb value where it is.
#pragma once

#include "pg/convert.h"

extern "C" {
#include <utils/jsonb.h>
}

namespace tagging::pg {

class Json {
  public:
    enum class Kind : uint8_t { Null, Boolean, Number, String, Array, Object };

    static Json of(Raw jsonb);

    [[nodiscard]] Kind kind() const;
    [[nodiscard]] std::string_view kind_name() const;

    // Each of these is for a value of its kind.
    [[nodiscard]] bool boolean() const { return value_.val.boolean; }
    [[nodiscard]] std::string number() const;  // in decimal, with no exponent
    [[nodiscard]] std::string_view string() const {
        return {value_.val.string.val, static_cast<size_t>(value_.val.string.len)};
    }

    // For an array or an object. An element has no key.
    [[nodiscard]] size_t size() const { return JsonContainerSize(value_.val.binary.data); }
    [[nodiscard]] std::vector<std::pair<std::string_view, Json>> entries() const;

  private:
    JsonbValue value_ = {};
};

std::string decimal_of(Datum numeric);

}  // namespace tagging::pg
