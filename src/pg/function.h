// The arguments and the results of SQL-callable functions.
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
        // Texts are laid out in one buffer, which costs far less than an allocation each.
        texts_.resize(std::max(texts_.size(), (room_for(values) + ...)));
        char* free = texts_.data();
        const auto make_row = [&] {
            const std::array<NullableDatum, sizeof...(Values)> row = {datum_of(values, free)...};
            put(row);
        };
        if constexpr ((kIsVector<Values> || ...)) {
            scratch_.run(make_row);
        } else {
            make_row();
        }
    }

    // What the function returns.
    Datum finish();

  private:
    template <typename Value>
    static size_t room_for(const Value& value) {
        if constexpr (kIsOptional<Value>) {
            return value ? room_for(*value) : 0;
        } else if constexpr (std::convertible_to<Value, std::string_view>) {
            return INTALIGN(VARHDRSZ + std::string_view(value).size());
        } else {
            return 0;
        }
    }

    template <typename Value>
    static NullableDatum datum_of(const Value& value, char*& free) {
        if constexpr (kIsOptional<Value>) {
            return value ? datum_of(*value, free) : to_datum(std::nullopt);
        } else if constexpr (std::convertible_to<Value, std::string_view>) {
            const std::string_view text = value;
            char* varlena = std::exchange(free, free + room_for(text));
            SET_VARSIZE(varlena, VARHDRSZ + text.size());
            text.copy(VARDATA(varlena), text.size());
            return {PointerGetDatum(varlena), false};
        } else {
            return to_datum(value);
        }
    }

    void put(std::span<const NullableDatum> row);

    ReturnSetInfo* result_;
    std::vector<char> texts_;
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

// Calls any function as the current user, without checking the right to.
NullableDatum call_function(Oid function, std::span<const NullableDatum> arguments);

}  // namespace tagging::pg
