#include "service/read/taggings.h"

#include <algorithm>
#include <numeric>

#include "core/base/sorting.h"

namespace tagging {
namespace {

ItemSet items_with_keys(Reader& reader, const pg::Texts& keys) {
    std::vector<ItemNumber> numbers;
    for (const std::optional<std::string_view>& key : keys) {
        if (const std::optional<Item> item = key ? reader.items.find(*key) : std::nullopt) {
            numbers.push_back(item->number);
        }
    }
    sort_unique(numbers);
    return set_of(std::move(numbers));
}

ItemSet items_with_slugs(Reader& reader, const pg::Texts& slugs) {
    std::vector<TagId> tags;
    reader.tags.for_each_root(slugs, [&](const Tag& root) {
        std::ranges::copy(reader.vocabulary.members_of(root.id), std::back_inserter(tags));
    });
    return items_applied_with(reader, tags);
}

}  // namespace

ItemSet carriers_of(Reader& reader, TagId root) {
    return reader.index.items_with_any(reader.vocabulary.members_of(root));
}

ItemSet items_applied_with(Reader& reader, std::span<const TagId> tags) {
    return union_of({reader.index.items_with_any(tags), reader.index.items_with_suggested_or_rejected(tags)});
}

ItemSet items_matching(Reader& reader, const std::optional<pg::Texts>& keys,
                       const std::optional<pg::Texts>& slugs) {
    std::vector<ItemSet> required;
    if (keys) {
        required.push_back(items_with_keys(reader, *keys));
    }
    if (slugs) {
        required.push_back(items_with_slugs(reader, *slugs));
    }
    return required.empty() ? reader.index.all_items() : intersection_of(std::move(required));
}

void drop_repeats(std::vector<Tagging>& taggings) {
    std::vector<size_t> places(taggings.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::sort(places, {}, [&](size_t place) {
        const Tagging& one = taggings[place];
        return std::tuple(one.key(), one.precedence(), place);
    });
    const auto repeats = [&](size_t one, size_t other) {
        return taggings[one].key() == taggings[other].key();
    };
    places.erase(std::unique(places.begin(), places.end(), repeats), places.end());
    if (places.size() < taggings.size()) {
        std::ranges::sort(places);
        std::vector<Tagging> kept;
        kept.reserve(places.size());
        for (const size_t place : places) {
            kept.push_back(std::move(taggings[place]));
        }
        taggings = std::move(kept);
    }
}

std::vector<Tagging> taggings_by_root(Vocabulary& vocabulary, std::vector<Tagging> taggings) {
    for (Tagging& tagging : taggings) {
        tagging.tag = vocabulary.merges().root_for(tagging.tag);
    }
    // A merge that has become final leaves repeats too.
    drop_repeats(taggings);
    return taggings;
}

std::string_view state_name(const TagHead& tag) {
    constexpr std::array<std::string_view, 4> kStateNames = {"active", "hidden", "pending", "deleted"};
    return kStateNames[static_cast<size_t>(tag.state)];
}

std::string_view state_name(const TagHead& root, const Tagging& tagging) {
    return tagging.active() ? state_name(root) : kStandingNames[static_cast<size_t>(tagging.standing)];
}

}  // namespace tagging
