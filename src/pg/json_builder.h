// Building a jsonb value without writing and parsing its text.
#pragma once

#include <memory_resource>

#include "pg/convert.h"

extern "C" {
#include <utils/jsonb.h>
}

namespace tagging::pg {

// The values that it makes live no longer than it does.
class JsonBuilder {
  public:
    using Value = JsonbValue;
    using Entry = std::pair<std::string_view, Value>;

    Value of(std::string_view text);
    static Value of(int64_t number);
    static Value of(double number);  // a finite one
    static Value of(std::same_as<bool> auto truth) { return {jbvBool, {.boolean = truth}}; }

    template <typename Content>
    Value of(const std::optional<Content>& content) {
        return content ? of(*content) : Value{jbvNull, {}};
    }

    template <typename Elements>
    Value array(const Elements& elements, auto value_of) {
        auto* values = memory_.allocate_object<Value>(elements.size());
        std::transform(elements.begin(), elements.end(), values, value_of);
        return {jbvArray, {.array = {static_cast<int>(elements.size()), values, false}}};
    }

    // The keys must differ, and are only borrowed.
    Value object(std::span<const Entry> entries);
    Value object(std::initializer_list<Entry> entries) { return object(std::span(entries)); }

    static Raw jsonb_of(Value value);

  private:
    static constexpr size_t kUsualBytes = 32768;

    std::pmr::monotonic_buffer_resource arena_{kUsualBytes};
    std::pmr::polymorphic_allocator<> memory_{&arena_};
};

}  // namespace tagging::pg
