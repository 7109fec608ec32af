#include "service/read/suggest.h"

#include <unordered_set>

#include "core/base/utf8.h"
#include "core/names/name.h"
#include "core/names/typo.h"
#include "service/read/recency.h"
#include "storage/index/entries.h"

namespace tagging {
namespace {

// Shorter texts are one typo away from too much.
constexpr size_t kMinCharactersForTypo = 3;
constexpr size_t kMinCharactersForTypoInPrefix = 4;

std::span<const Completion> completions_with_prefix(IndexReader& index, ListKind kind,
                                                    std::string_view prefix) {
    const std::span<const Completion> bucket = index.completions_starting_with(kind, prefix.front());
    const auto first = std::ranges::lower_bound(bucket, prefix, {}, &Completion::text);
    return {first, std::partition_point(first, bucket.end(), [&](const Completion& completion) {
                return completion.text.starts_with(prefix);
            })};
}

std::vector<Completion> completions_one_typo_from(IndexReader& index, const std::string& typed,
                                                  Extent extent) {
    std::vector<Completion> near;
    const auto keep_near = [&](std::span<const Completion> completions) {
        std::ranges::copy_if(completions, std::back_inserter(near), [&](const Completion& completion) {
            return within_one_typo(typed, completion.text, extent);
        });
    };
    constexpr int kFirstNonAscii = 0x80;
    constexpr int kFirstLeadByte = 0xC2;
    constexpr int kLastLeadByte = 0xF4;
    const std::string rest = typed.substr(first_character(typed).size());
    for (int byte = '!'; byte <= kLastLeadByte;
         byte = byte + 1 == kFirstNonAscii ? kFirstLeadByte : byte + 1) {
        const auto first = static_cast<char>(byte);
        if (byte >= kFirstNonAscii || first == typed.front() || first == rest.front()) {
            keep_near(index.completions_starting_with(ListKind::Completion, first));
        } else {
            // The typo can only be that this character was left out or mistyped.
            keep_near(completions_with_prefix(index, ListKind::Completion, first + typed));
            keep_near(completions_with_prefix(index, ListKind::Completion, first + rest));
        }
    }
    return near;
}

class Suggester {
  public:
    Suggester(Visibility& visibility, SuggestSort sort, size_t limit)
        : visibility_(visibility),
          vocabulary_(visibility.reader().vocabulary),
          merges_(vocabulary_.merges()),
          usage_(visibility.usage()),
          sort_(sort),
          limit_(limit) {}

    void add_top_tags() {
        IndexReader& index = visibility_.reader().index;
        for (const CountedTag& counted : rank([&](Shortlist& shortlist) {
                 offer_counted(shortlist, merges_, usage_);
                 if (shortlist.threshold() == 0) {
                     for (const TagId listed : index.numbers_in(index.items(list_key(ListKind::Listed)))) {
                         offer(shortlist, listed);
                     }
                 }
             })) {
            found_.push_back({counted, counted.tag->name});
        }
    }

    void add_matches(std::span<const Completion> completions, ListKind kind) {
        if (completions.empty()) {
            return;
        }
        std::vector<const Completion*> other_names;  // than those of the roots
        const std::vector<CountedTag> ranked = rank([&](Shortlist& shortlist) {
            other_names.clear();
            for (const Completion& completion : completions) {
                if (completion.is_synonym || merges_.involves(completion.tag)) [[unlikely]] {
                    other_names.push_back(&completion);
                    offer(shortlist, completion.tag);
                } else {
                    shortlist.offer(completion.tag, static_cast<size_t>(completion.tag) < usage_.size()
                                                        ? usage_[completion.tag]
                                                        : 0);
                }
            }
        });

        std::unordered_map<TagId, const Completion*> by_other_name;
        for (const CountedTag& counted : other_names.empty() ? std::vector<CountedTag>() : ranked) {
            by_other_name.emplace(counted.tag->id, nullptr);
        }
        for (const Completion* completion : other_names) {
            if (const auto place = by_other_name.find(merges_.root_for(completion->tag));
                place != by_other_name.end() && place->second == nullptr) {
                place->second = completion;
            }
        }
        for (const CountedTag& counted : ranked) {
            const auto other = by_other_name.find(counted.tag->id);
            const bool by_own_name = other == by_other_name.end() || other->second == nullptr ||
                                     matches_own_name(*counted.tag, completions, kind);
            found_.push_back({counted, by_own_name ? counted.tag->name : spelling_behind(*other->second)});
        }
    }

    std::vector<Suggestion>& found() { return found_; }

  private:
    void offer(Shortlist& shortlist, TagId tag) {
        const TagId root = merges_.root_for(tag);
        shortlist.offer(root, sum_over_members(merges_, root, usage_));
    }

    std::vector<CountedTag> rank(const std::function<void(Shortlist&)>& offer_all) {
        std::unordered_set<TagId> offered;
        for (const Suggestion& earlier : found_) {
            offered.insert(earlier.counted.tag->id);
        }
        const auto count = [&](TagId root) {
            const std::optional<int64_t> items =
                offered.contains(root) ? std::nullopt : visibility_.items_of(root);
            return items && !vocabulary_.tag(root).archived ? items : std::nullopt;
        };
        if (sort_ == SuggestSort::Popular) {
            return top_tags(vocabulary_, limit_ - found_.size(), offer_all, count);
        }
        Shortlist all(std::numeric_limits<TagId>::max());
        offer_all(all);
        return latest_tags(visibility_, all.roots(), limit_ - found_.size(), count);
    }

    static bool matches_own_name(const TagHead& root, std::span<const Completion> completions,
                                 ListKind kind) {
        const std::vector<std::string> words = search_words_of(root.name);
        for (size_t first = 0; first < words.size(); ++first) {
            if ((first > 0) == (kind == ListKind::LaterCompletion) &&
                std::ranges::binary_search(completions, completion_of(words, first), {}, &Completion::text)) {
                return true;
            }
        }
        return false;
    }

    std::string spelling_behind(const Completion& completion) {
        Reader& reader = visibility_.reader();
        for (Name& name :
             reader.store.all<Name>(pg::Where(Name::kByTag).is(reader.tenant.id, completion.tag))) {
            const std::vector<std::string> words = search_words_of(name.spelling);
            for (size_t first = 0; first < words.size(); ++first) {
                if (completion_of(words, first) == completion.text) {
                    return std::move(name.spelling);
                }
            }
        }
        fail_on_corrupt_index();
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    const KnownVocabulary::Merges& merges_;
    std::span<const int32_t> usage_;
    SuggestSort sort_;
    size_t limit_;
    std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> suggest(Visibility& visibility, std::string_view typed, SuggestSort sort,
                                size_t limit) {
    Suggester suggester(visibility, sort, limit);
    IndexReader& index = visibility.reader().index;
    if (is_blank(typed)) {
        suggester.add_top_tags();
    } else if (const std::string prefix = completion_of(search_words_of(typed)); !prefix.empty()) {
        for (const ListKind kind : {ListKind::Completion, ListKind::LaterCompletion}) {
            if (suggester.found().size() < limit) {
                suggester.add_matches(completions_with_prefix(index, kind, prefix), kind);
            }
        }
        if (const size_t length = character_count(prefix);
            suggester.found().empty() && limit > 0 && length >= kMinCharactersForTypo) {
            std::vector<Completion> near = completions_one_typo_from(
                index, prefix, length >= kMinCharactersForTypoInPrefix ? Extent::Start : Extent::Whole);
            std::ranges::stable_sort(near, {}, &Completion::text);
            suggester.add_matches(near, ListKind::Completion);
        }
    }
    return std::move(suggester.found());
}

}  // namespace tagging
