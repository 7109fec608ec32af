// A tagging records that someone added a tag to an item. An item's row holds them all, in the order added.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

enum class Source : uint8_t { User, Admin, Model };
inline constexpr std::array<std::string_view, 3> kSourceNames = {"user", "admin", "ml_model"};

// Only a model's taggings are ever other than active.
enum class Standing : uint8_t { Active, Suggested, Rejected };
inline constexpr std::array<std::string_view, 3> kStandingNames = {"active", "suggested", "rejected"};

struct Tagging {
    TagId tag = 0;
    Source source = Source::User;
    Standing standing = Standing::Active;
    Microseconds added_at = 0;
    std::optional<std::string> actor;
    std::optional<double> confidence;
    // How it was typed: no value for the tag's name in any letter case, and an empty text for the tag's slug.
    std::optional<std::string> spelling = {};

    [[nodiscard]] bool active() const { return standing == Standing::Active; }
    [[nodiscard]] bool by_model() const { return source == Source::Model; }

    // Who gave it. Two with the same key are the same tagging, and the one of lower precedence is kept.
    [[nodiscard]] auto giver() const { return std::tie(source, actor); }
    [[nodiscard]] auto key() const { return std::tuple_cat(std::tie(tag), giver()); }
    [[nodiscard]] auto precedence() const { return std::tuple(standing, -confidence.value_or(0)); }

    bool operator==(const Tagging&) const = default;
};

std::string pack_taggings(const std::vector<Tagging>& taggings);
std::vector<Tagging> unpack_taggings(std::string_view packed);
void unpack_taggings(std::string_view packed, std::vector<Tagging>& taggings);  // which it clears first

// The server widens the real 0.9 to 0.899999976. This gives 0.9 back, and keeps a value that no real has.
double as_written(double confidence);

// Confidences range from 0 to 1, where their bits sort as they do.
int64_t confidence_bits(double confidence);

}  // namespace tagging
