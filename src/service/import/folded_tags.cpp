#include "service/import/folded_tags.h"

#include <algorithm>

#include "core/names/name.h"

namespace tagging {
namespace {

// A space, a hyphen and an underscore are the usual ways to join the same words.
std::string words_and_signs_of(std::string_view spelling) {
    std::string key = spelling_key_of(spelling);
    std::ranges::replace_if(
        key, [](char byte) { return byte == '-' || byte == '_'; }, ' ');
    return key;
}

// Those outside the most used form of their identity. A synonym is a curator's choice, and no risk.
int64_t rows_in_other_forms(const RowsBySpelling& spellings, std::string (*form_of)(std::string_view)) {
    std::map<std::string, std::map<std::string, int64_t>> by_identity;
    int64_t others = 0;
    for (const auto& [spelling, rows] : spellings) {
        by_identity[TypedName(spelling).identity][form_of(spelling)] += rows;
        others += rows;
    }
    for (const auto& [identity, by_form] : by_identity) {
        others -= std::ranges::max_element(by_form, {}, [](const auto& form) { return form.second; })->second;
    }
    return others;
}

}  // namespace

void FoldedTags::add(std::string_view tenant, std::string_view tag, const RowsBySpelling& spellings) {
    ++count_;
    std::vector<std::string_view> most_used;
    for (const auto& [spelling, rows] : spellings) {
        most_used.push_back(spelling);
    }
    std::ranges::stable_sort(most_used, std::greater(),
                             [&](std::string_view one) { return spellings.at(one); });
    most_used.resize(std::min(most_used.size(), max_listed_));
    JsonObject counts;
    for (const std::string_view spelling : most_used) {
        counts.add(spelling, spellings.at(spelling));
    }
    listed_.emplace(
        Risk(rows_in_other_forms(spellings, words_and_signs_of),
             rows_in_other_forms(spellings, spelling_key_of)),
        JsonObject().add("tenant", tenant).add("tag", tag).add("spellings", most_used).add("counts", counts));
    if (listed_.size() > max_listed_) {
        listed_.erase(std::prev(listed_.end()));
    }
}

std::vector<JsonObject> FoldedTags::riskiest() const {
    std::vector<JsonObject> tags;
    for (const auto& [risk, tag] : listed_) {
        tags.push_back(tag);
    }
    return tags;
}

}  // namespace tagging
