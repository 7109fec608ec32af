#include "core/index/completions.h"

#include <algorithm>
#include <tuple>

#include "core/base/lru_map.h"

namespace tagging {

void TermBucket::add(std::string_view list, Entry change) {
    const auto order_of = [](const Term& term) {
        return std::tuple(std::string_view(term.text), term.is_synonym, term.tag);
    };
    Term added{std::string(text_in(list)), static_cast<TagId>(change.major),
               static_cast<int32_t>(change.minor), list.back() != 0};
    const auto place = terms.empty() || order_of(terms.back()) < order_of(added)
                           ? terms.end()
                           : std::ranges::lower_bound(terms, order_of(added), {}, order_of);
    if (place == terms.end() || order_of(*place) != order_of(added)) {
        text_bytes += heap_bytes(added.text);
        terms.insert(place, std::move(added));
    } else if ((place->names += added.names) == 0) {
        text_bytes -= heap_bytes(added.text);
        terms.erase(place);
    }
}

}  // namespace tagging
