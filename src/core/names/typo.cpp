#include "core/names/typo.h"

#include <algorithm>

#include "core/base/utf8.h"

namespace tagging {
namespace {

std::string_view rest_of(std::string_view text) {
    return text.substr(first_character(text).size());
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

}  // namespace tagging
