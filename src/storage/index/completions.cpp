#include "storage/index/completions.h"

#include "core/names/search_words.h"

namespace tagging {

void index_completions(Changes& changes, const Name& name, Sign sign) {
    if (name.is_private) {
        return;
    }
    const std::vector<std::string> words = search_words_of(name.spelling);
    for (size_t first = 0; first < words.size(); ++first) {
        std::string list = list_key(first == 0 ? ListKind::Completion : ListKind::LaterCompletion,
                                    completion_of(words, first));
        list.push_back(name.is_synonym ? 1 : 0);
        changes.add(list, {name.tag, static_cast<int64_t>(sign)});
    }
}

bool is_of_synonym(std::string_view completion_list) {
    return completion_list.back() != 0;
}

}  // namespace tagging
