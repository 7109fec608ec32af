#include "core/names/typo.h"

#include <algorithm>

#include "core/base/utf8.h"

namespace tagging {
namespace {

std::string_view rest_of(std::string_view text) {
    return text.substr(first_character(text).size());
}

}  // namespace

bool within_one_typo(std::string_view typed, std::string_view term, Extent extent) {
    size_t shared = std::ranges::mismatch(typed, term).in1 - typed.begin();
    while (shared > 0 && continues_character(typed, shared)) {
        --shared;
    }
    typed.remove_prefix(shared);
    term.remove_prefix(shared);
    const auto agree = [&](std::string_view typed_rest, std::string_view term_rest) {
        return extent == Extent::Start ? term_rest.starts_with(typed_rest) : term_rest == typed_rest;
    };
    const std::string_view typed_rest = rest_of(typed);
    const std::string_view term_rest = rest_of(term);
    return agree(typed_rest, term) || agree(typed, term_rest) || agree(typed_rest, term_rest) ||
           (first_character(typed) == first_character(term_rest) &&
            first_character(typed_rest) == first_character(term) &&
            agree(rest_of(typed_rest), rest_of(term_rest)));
}

}  // namespace tagging
