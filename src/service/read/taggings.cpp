#include "service/read/taggings.h"

#include <algorithm>
#include <bitset>

#include "core/base/sorting.h"
#include "service/read/matches.h"

namespace tagging {

ItemSet carriers_of(Reader& reader, TagId root) {
    return reader.index.items_with_any(reader.vocabulary.members_of(root));
}

ItemSet items_with_taggings_of(Reader& reader, std::span<const TagId> tags) {
    return union_of({reader.index.items_with_any(tags), reader.index.items_with_suggested_or_rejected(tags)});
}

std::vector<Tagging> taggings_by_root(Vocabulary& vocabulary, std::vector<Tagging> taggings) {
    const Merges& merges = vocabulary.merges();
    std::bitset<256> seen;
    bool may_repeat = false;
    for (Tagging& tagging : taggings) {
        tagging.tag = merges.root_for(tagging.tag);
        may_repeat = may_repeat || seen[tagging.tag % seen.size()];
        seen[tagging.tag % seen.size()] = true;
    }
    if (!may_repeat) {
        return taggings;
    }
    std::vector<Tagging*> chosen;
    chosen.reserve(taggings.size());
    for (Tagging& tagging : taggings) {
        chosen.push_back(&tagging);
    }
    // A merge that has become final leaves repeats too.
    std::ranges::sort(chosen, {}, [](Tagging* one) {
        return std::tuple(one->key(), one->precedence(), one->added_at, one);
    });
    const auto same_key = [](Tagging* left, Tagging* right) { return left->key() == right->key(); };
    chosen.erase(std::unique(chosen.begin(), chosen.end(), same_key), chosen.end());
    if (chosen.size() == taggings.size()) {
        return taggings;
    }
    std::ranges::sort(chosen);
    std::vector<Tagging> kept;
    std::ranges::transform(chosen, std::back_inserter(kept), [](Tagging* one) { return std::move(*one); });
    return kept;
}

std::string_view state_name(const TagHead& tag) {
    constexpr std::array<std::string_view, 4> kStateNames = {"active", "hidden", "pending", "deleted"};
    return kStateNames[static_cast<size_t>(tag.state)];
}

std::string_view state_name(const TagHead& root, const Tagging& tagging) {
    return tagging.active() ? state_name(root) : kStandingNames[static_cast<size_t>(tagging.standing)];
}

}  // namespace tagging
