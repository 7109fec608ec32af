#include "core/names/typo.h"

#include <algorithm>

#include "core/base/utf8.h"

namespace tagging {
namespace {

std::string_view rest_of(std::string_view text) {
    return text.substr(first_character(text).size());
}

// True for a character that is tried in place of the typed text's first.
bool can_come_first(std::string_view typed, std::string_view character) {
    constexpr std::string_view kEndOfAlphabets = "\u3000";
    return character < kEndOfAlphabets || typed.starts_with(character) ||
           rest_of(typed).starts_with(character);
}

}  // namespace

bool within_one_typo(std::string_view typed, std::string_view completion, Extent extent) {
    size_t shared = std::ranges::mismatch(typed, completion).in1 - typed.begin();
    while (shared > 0 && continues_character(typed, shared)) {
        --shared;
    }
    typed.remove_prefix(shared);
    completion.remove_prefix(shared);
    const auto agree = [&](std::string_view typed_rest, std::string_view completion_rest) {
        return extent == Extent::Start ? completion_rest.starts_with(typed_rest)
                                       : completion_rest == typed_rest;
    };
    const std::string_view typed_rest = rest_of(typed);
    const std::string_view completion_rest = rest_of(completion);
    return agree(typed_rest, completion) || agree(typed, completion_rest) ||
           agree(typed_rest, completion_rest) ||
           (first_character(typed) == first_character(completion_rest) &&
            first_character(typed_rest) == first_character(completion) &&
            agree(rest_of(typed_rest), rest_of(completion_rest)));
}

bool is_findable_typo(std::string_view typed, std::string_view completion, Extent extent) {
    return within_one_typo(typed, completion, extent) && can_come_first(typed, first_character(completion));
}

std::string next_place_of_typo(std::string_view typed, std::string_view reached, Extent extent) {
    std::string next = "\xff";
    std::string place;
    // The typo is at a character up to which both texts agree, or after the last.
    for (size_t at = 0;;) {
        const auto consider = [&](std::string_view one, std::string_view two = {},
                                  std::string_view three = {}) {
            place.assign(typed, 0, at).append(one).append(two).append(three);
            if ((place >= reached || (extent == Extent::Start && reached.starts_with(place))) &&
                place < next) {
                next = place;
            }
        };
        const std::string_view own = first_character(typed.substr(at));
        const std::string_view rest = rest_of(typed.substr(at));
        const auto consider_instead_or_before = [&](std::string_view character) {
            if (at > 0 || can_come_first(typed, character)) {
                consider(character, rest);
                consider(character, own, rest);
            }
        };
        consider(rest);
        consider(first_character(rest), own, rest_of(rest));
        consider_instead_or_before(first_character(rest));

        std::string found(first_character(reached.substr(at)));
        if (found == own) {
            consider_instead_or_before(own);
        } else {
            consider(own);
            consider_instead_or_before(found);
        }
        // It may be no character, but none lies between the two.
        std::string following = found.empty() ? "\1" : found;
        following.back() = static_cast<char>(following.back() + (found.empty() ? 0 : 1));
        consider_instead_or_before(following);
        if (found != own || own.empty()) {
            return next;
        }
        at += own.size();
    }
}

}  // namespace tagging
