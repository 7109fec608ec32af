#include "core/names/likeness.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/base/sorting.h"
#include "core/base/utf8.h"
#include "core/names/typo.h"

namespace tagging {
namespace {

constexpr size_t kMaxPairs = 5'000'000;

// Shorter words are one letter away from too many others.
constexpr size_t kMinCharactersForPlural = 3;
constexpr size_t kMinCharactersForTypo = 4;

bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

std::string digits_of(std::string_view text) {
    std::string digits;
    std::ranges::copy_if(text, std::back_inserter(digits), is_digit);
    return digits;
}

// By the regular English endings.
std::vector<std::string> plurals_of(std::string_view text) {
    if (character_count(text) < kMinCharactersForPlural) {
        return {};
    }
    std::vector<std::string> plurals = {concat(text, "s")};
    if (std::ranges::any_of(std::array{"s", "x", "z", "o", "ch", "sh"},
                            [&](const char* ending) { return text.ends_with(ending); })) {
        plurals.push_back(concat(text, "es"));
    } else if (text.ends_with('y')) {
        plurals.push_back(concat(text.substr(0, text.size() - 1), "ies"));
    }
    return plurals;
}

// Two alike names have one of these in common: for a typo, the name with a letter left out.
template <typename Visit>
void for_each_variant(const std::string& text, Visit visit) {
    visit(text);
    std::ranges::for_each(plurals_of(text), visit);
    const bool long_enough = character_count(text) >= kMinCharactersForTypo;
    for (size_t at = 0, size = 0; long_enough && at < text.size(); at += size) {
        size = first_character(std::string_view(text).substr(at)).size();
        if (!is_digit(text[at])) {
            visit(std::string(text).erase(at, size));
        }
    }
}

std::optional<Likeness> likeness_of(std::string_view one, std::string_view other) {
    if (one.size() > other.size()) {
        std::swap(one, other);
    }
    if (one == other) {
        return Likeness::Spelling;
    }
    if (std::ranges::count(plurals_of(one), other) > 0) {
        return Likeness::Plural;
    }
    const bool typo = std::min(character_count(one), character_count(other)) >= kMinCharactersForTypo &&
                      within_one_typo(one, other, Extent::Whole) && digits_of(one) == digits_of(other);
    return typo ? std::optional(Likeness::Typo) : std::nullopt;
}

// The least count whose quotient by `size`, as it is reported, reaches the overlap.
int32_t least_shared(int32_t size, double overlap) {
    auto count = static_cast<int32_t>(std::floor(overlap * size));
    while (count < size && static_cast<double>(count) / size < overlap) {
        ++count;
    }
    return count;
}

uint64_t key_of(TagId one, TagId other) {
    return static_cast<uint64_t>(std::min(one, other)) << 32U | static_cast<uint32_t>(std::max(one, other));
}

void check_pair_count(size_t pairs) {
    if (pairs > kMaxPairs) {
        throw Error(sqlstate::kPastLimit, "too many pairs of tags are alike",
                    concat("The limit is ", kMaxPairs, "."),
                    "A higher min_overlap or min_shared finds fewer.");
    }
}

}  // namespace

std::vector<AlikeNames> find_alike_names(std::span<const std::string> texts,
                                         const std::function<void()>& pause) {
    std::vector<std::pair<size_t, TagId>> variants;
    for (TagId tag = 0; tag < std::ssize(texts); ++tag) {
        pause();
        if (!texts[tag].empty()) {
            for_each_variant(texts[tag], [&](const std::string& variant) {
                variants.emplace_back(std::hash<std::string>()(variant), tag);
            });
        }
    }
    sort_unique(variants);

    std::vector<AlikeNames> found;
    for (auto one = variants.begin(); one != variants.end(); ++one) {
        pause();
        for (auto other = one + 1; other != variants.end() && other->first == one->first; ++other) {
            if (const auto likeness = likeness_of(texts[one->second], texts[other->second])) {
                found.push_back({{one->second, other->second}, *likeness});
            }
        }
        check_pair_count(found.size());
    }
    sort_unique(found);
    return found;
}

OverlapCounter::OverlapCounter(std::span<const int32_t> sizes, double min_overlap, int32_t min_shared)
    : sizes_(sizes), to_come_(sizes.begin(), sizes.end()) {
    for (const int32_t size : sizes) {
        needed_.push_back(std::max(least_shared(size, min_overlap), min_shared));
    }
}

void OverlapCounter::add_item(std::span<TagId> tags) {
    std::ranges::sort(tags, std::greater(), [&](TagId tag) { return sizes_[tag]; });
    for (auto larger = tags.begin(); larger != tags.end(); ++larger) {
        const int32_t needed = needed_[*larger];
        for (auto smaller = larger + 1; smaller != tags.end() && sizes_[*smaller] >= needed; ++smaller) {
            const uint64_t key = key_of(*larger, *smaller);
            const int32_t at_most = std::min(to_come_[*larger], to_come_[*smaller]);
            if (at_most >= needed) {
                ++shared_[key];
            } else if (const auto pair = shared_.find(key);
                       pair != shared_.end() && pair->second++ + at_most < needed) {
                shared_.erase(pair);
            }
        }
        --to_come_[*larger];
    }
    check_pair_count(shared_.size());
}

std::vector<std::pair<TagPair, int32_t>> OverlapCounter::pairs() const {
    std::vector<std::pair<TagPair, int32_t>> pairs;
    for (const auto& [key, shared] : shared_) {
        const TagPair tags(static_cast<TagId>(key >> 32U), static_cast<TagId>(key));
        if (shared >= std::max(needed_[tags.first], needed_[tags.second])) {
            pairs.emplace_back(tags, shared);
        }
    }
    return pairs;
}

}  // namespace tagging
