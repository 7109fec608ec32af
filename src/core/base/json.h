// Writes the JSON of events and reports.
#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace tagging {

using JsonScalar = std::variant<bool, int64_t, double, std::string>;

class JsonObject {
  public:
    // Takes text, numbers, booleans, objects, and optionals and vectors of those.
    template <typename Value>
    JsonObject& add(std::string_view key, const Value& value) {
        text_.back() = empty() ? ' ' : ',';
        put(key);
        text_ += ':';
        put(value);
        text_ += '}';
        return *this;
    }

    [[nodiscard]] bool empty() const { return text_.size() == 2; }
    [[nodiscard]] const std::string& text() const { return text_; }

  private:
    void put(std::string_view text) {
        constexpr std::string_view kDigits = "0123456789abcdef";
        text_ += '"';
        for (const char character : text) {
            if (character == '"' || character == '\\' || static_cast<unsigned char>(character) < ' ') {
                text_.append("\\u00").append({kDigits[character >> 4], kDigits[character & 15]});
            } else {
                text_ += character;
            }
        }
        text_ += '"';
    }

    template <typename Number>
    requires std::is_arithmetic_v<Number>
    void put(Number number) {
        if constexpr (std::same_as<Number, bool>) {
            text_ += number ? "true" : "false";
        } else {
            char digits[32];
            text_.append(digits, std::to_chars(std::begin(digits), std::end(digits), number).ptr);
        }
    }

    template <std::same_as<JsonScalar> Scalar>
    void put(const Scalar& scalar) {
        std::visit([this](const auto& value) { put(value); }, scalar);
    }

    void put(const JsonObject& object) { text_ += object.text_; }

    template <typename Value>
    void put(const std::optional<Value>& value) {
        if (value) {
            put(*value);
        } else {
            text_ += "null";
        }
    }

    template <typename Value>
    void put(const std::vector<Value>& values) {
        text_ += '[';
        for (const Value& value : values) {
            text_ += &value == values.data() ? "" : ",";
            put(value);
        }
        text_ += ']';
    }

    std::string text_ = "{}";
};

}  // namespace tagging
