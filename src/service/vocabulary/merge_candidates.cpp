#include "service/vocabulary/merge_candidates.h"

#include <map>
#include <numeric>

#include "core/base/sorting.h"
#include "core/names/likeness.h"
#include "core/names/search_text.h"

namespace tagging {
namespace {

// Visits the distinct roots of each item that has any.
template <typename Visit>
void for_each_item(Reader& reader, size_t tag_count, Visit visit) {
    const Merges& merges = reader.vocabulary.merges();
    const auto visit_roots = [&](ItemNumber /*item*/, std::vector<TagId>& tags) {
        for (TagId& tag : tags) {
            tag = merges.root_for(tag);
            if (static_cast<size_t>(tag) >= tag_count) {
                fail_on_corrupt_index();
            }
        }
        sort_unique(tags);
        visit(tags);
    };
    for (ChunkIndex chunk = 0; chunk <= chunk_of(reader.index.highest_item()); ++chunk) {
        reader.index.for_each_items_tags(chunk, visit_roots);
    }
}

std::vector<std::string> search_texts_by_root(Reader& reader) {
    std::vector<std::string> texts;
    reader.tags.for_each([&](const TagHead& tag) {
        texts.resize(tag.id + 1);
        if (!tag.merged_into && tag.state != TagState::Deleted) {
            texts[tag.id] = SearchText::of_name(tag.name).text;
        }
    });
    return texts;
}

// Counts the items that pairs with alike names share.
class SharedByName {
  public:
    SharedByName(std::span<const AlikeNames> pairs, size_t tag_count)
        : pairs_(pairs), starts_(tag_count + 1), counts_(pairs.size()) {
        for (const AlikeNames& pair : pairs) {
            ++starts_[pair.tags.first + 1];
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    }

    void add_item(std::span<const TagId> sorted_roots) {
        for (const TagId root : sorted_roots) {
            for (size_t pair = starts_[root]; pair < starts_[root + 1]; ++pair) {
                counts_[pair] += std::ranges::binary_search(sorted_roots, pairs_[pair].tags.second) ? 1 : 0;
            }
        }
    }

    [[nodiscard]] int32_t count(size_t pair) const { return counts_[pair]; }

  private:
    std::span<const AlikeNames> pairs_;
    std::vector<size_t> starts_;  // by tag: where the pairs in which it comes first begin
    std::vector<int32_t> counts_;
};

bool is_better(const MergeCandidate& one, const MergeCandidate& other) {
    const auto rank = [](const MergeCandidate& pair) {
        return std::tuple(-std::ssize(pair.reasons), -pair.overlap(), -pair.into_items,
                          std::string_view(pair.into->slug), std::string_view(pair.from->slug));
    };
    return rank(one) < rank(other);
}

}  // namespace

std::vector<MergeCandidate> merge_candidates(Reader& reader, double min_overlap, int32_t min_shared) {
    const std::vector<std::string> texts = search_texts_by_root(reader);
    const std::vector<AlikeNames> alike = find_alike_names(texts, pg::check_for_interrupts);

    std::vector<int32_t> sizes(texts.size());
    SharedByName by_name(alike, texts.size());
    for_each_item(reader, texts.size(), [&](std::span<const TagId> roots) {
        for (const TagId root : roots) {
            ++sizes[root];
        }
        by_name.add_item(roots);
    });
    OverlapCounter overlaps(sizes, min_overlap, min_shared);
    for_each_item(reader, texts.size(), [&](std::span<TagId> roots) { overlaps.add_item(roots); });

    std::map<TagPair, size_t> place_of;
    std::vector<MergeCandidate> found;
    const auto note = [&](TagPair tags, int32_t shared, std::string_view reason) {
        pg::check_for_interrupts();
        const auto [place, is_new] = place_of.try_emplace(tags, found.size());
        if (is_new) {
            const auto [into, from] =
                sizes[tags.first] >= sizes[tags.second] ? tags : TagPair(tags.second, tags.first);
            found.push_back({&reader.vocabulary.tag(from),
                             &reader.vocabulary.tag(into),
                             sizes[from],
                             sizes[into],
                             shared,
                             {}});
        }
        found[place->second].reasons.push_back(reason);
    };
    for (const auto& [tags, shared] : overlaps.pairs()) {
        note(tags, shared, "overlap");
    }
    for (size_t pair = 0; pair < alike.size(); ++pair) {
        note(alike[pair].tags, by_name.count(pair),
             kLikenessNames[static_cast<size_t>(alike[pair].likeness)]);
    }
    std::ranges::sort(found, is_better);
    return found;
}

}  // namespace tagging
