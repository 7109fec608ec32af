// The arguments and the result rows of an SQL-callable function.
#pragma once

#include <array>

#include "pg/convert.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace tagging::pg {

// Read once each, in the order of the function's declaration.
class Arguments {
  public:
    explicit Arguments(FunctionCallInfo fcinfo) : fcinfo_(fcinfo) {}

    template <typename T>
    std::optional<T> optional() {
        if (next_ == fcinfo_->nargs) {
            throw Error(sqlstate::kInternal, "function is declared with fewer arguments than it reads");
        }
        return from_datum<std::optional<T>>(fcinfo_->args[next_++]);
    }

    template <typename T>
    T required(std::string_view name, std::string_view hint = {}) {
        std::optional<T> value = optional<T>();
        if (!value) {
            throw Error(sqlstate::kNullArgument, concat("argument ", in_quotes(name), " must not be null"),
                        {}, std::string(hint));
        }
        return std::move(*value);
    }

  private:
    FunctionCallInfo fcinfo_;
    int next_ = 0;
};

// The result of a function that RETURNS TABLE.
class Rows {
  public:
    explicit Rows(FunctionCallInfo fcinfo);

    template <typename... Values>
    void add(const Values&... values) {
        scratch_.run([&] {
            const std::array<NullableDatum, sizeof...(Values)> row = {to_datum(values)...};
            put(row);
        });
    }

    // What the function returns.
    Datum finish();

  private:
    void put(std::span<const NullableDatum> row);

    ReturnSetInfo* result_;
    Scratch scratch_;
};

// The result of a function that has OUT arguments and returns one row.
Datum record_datum(FunctionCallInfo fcinfo, std::span<const NullableDatum> row);

template <typename... Values>
Datum record_of(FunctionCallInfo fcinfo, const Values&... values) {
    const std::array<NullableDatum, sizeof...(Values)> row = {to_datum(values)...};
    return record_datum(fcinfo, row);
}

Raw jsonb_of(const std::string& json);

}  // namespace tagging::pg
