#include "core/index/completions.h"

#include <algorithm>
#include <tuple>

#include "core/base/lru_map.h"

namespace tagging {

void CompletionBucket::add(std::string_view list, Entry change) {
    const auto order_of = [](const Completion& completion) {
        return std::tuple(std::string_view(completion.text), completion.is_synonym, completion.tag);
    };
    Completion added{std::string(text_in(list)), static_cast<TagId>(change.major),
                     static_cast<int32_t>(change.minor), list.back() != 0};
    const auto place = completions.empty() || order_of(completions.back()) < order_of(added)
                           ? completions.end()
                           : std::ranges::lower_bound(completions, order_of(added), {}, order_of);
    if (place == completions.end() || order_of(*place) != order_of(added)) {
        text_bytes += heap_bytes(added.text);
        completions.insert(place, std::move(added));
    } else if ((place->names += added.names) == 0) {
        text_bytes -= heap_bytes(added.text);
        completions.erase(place);
    }
}

}  // namespace tagging
