#include "storage/reader/completion_reader.h"

namespace tagging {

std::optional<std::string> CompletionReader::starting_with(std::string_view key, const Visit& visit,
                                                           size_t max_blocks) {
    std::optional<std::string> stopped_at;
    lists_.scan(
        list_key(ListKind::Completion).append(key),
        [&](const Fragment& fragment) { visit(completion_in(fragment)); },
        [&](std::string_view reached) {
            if (text_in(reached) != key && --max_blocks == 0) {
                stopped_at = text_in(reached);
            }
            return stopped_at ? std::nullopt : std::optional(std::string());
        });
    return stopped_at;
}

void CompletionReader::near(std::string_view key, Extent extent, const Visit& visit) {
    const std::string all = list_key(ListKind::Completion);
    std::string next;
    lists_.scan(
        all,
        [&](const Fragment& fragment) {
            if (order_of(fragment.list, next) >= 0) {
                visit(completion_in(fragment));
            }
        },
        [&](std::string_view reached) {
            return next = all + next_place_of_typo(key, text_in(reached), extent);
        });
}

void CompletionReader::for_each_tag_of_short(std::string_view typed, const VisitTags& visit) {
    std::vector<Entry> tags;
    lists_.scan(
        list_key(ListKind::ShortCompletion).append(typed),
        [&](const Fragment& fragment) {
            if (const std::optional<Fit> fit = fit_of_short_list(fragment.list, typed)) {
                tags.clear();
                decode(fragment, tags);
                visit(tags, *fit);
            }
        },
        [](std::string_view /*unused*/) { return std::string(); });
}

}  // namespace tagging
