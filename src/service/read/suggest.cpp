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

std::span<const Term> terms_with_prefix(IndexReader& index, ListKind kind, std::string_view prefix) {
    const std::span<const Term> bucket = index.terms_starting_with(kind, prefix.front());
    const auto first = std::ranges::lower_bound(bucket, prefix, {}, &Term::text);
    return {first, std::partition_point(first, bucket.end(),
                                        [&](const Term& term) { return term.text.starts_with(prefix); })};
}

std::vector<Term> terms_one_typo_from(IndexReader& index, const std::string& typed, Extent extent) {
    std::vector<Term> near;
    const auto keep_near = [&](std::span<const Term> terms) {
        std::ranges::copy_if(terms, std::back_inserter(near),
                             [&](const Term& term) { return within_one_typo(typed, term.text, extent); });
    };
    constexpr int kFirstNonAscii = 0x80;
    constexpr int kFirstLeadByte = 0xC2;
    constexpr int kLastLeadByte = 0xF4;
    const std::string rest = typed.substr(first_character(typed).size());
    for (int byte = '!'; byte <= kLastLeadByte;
         byte = byte + 1 == kFirstNonAscii ? kFirstLeadByte : byte + 1) {
        const auto first = static_cast<char>(byte);
        if (byte >= kFirstNonAscii || first == typed.front() || first == rest.front()) {
            keep_near(index.terms_starting_with(ListKind::Term, first));
        } else {
            // The typo can only be that this character was left out or mistyped.
            keep_near(terms_with_prefix(index, ListKind::Term, first + typed));
            keep_near(terms_with_prefix(index, ListKind::Term, first + rest));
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

    void add_matches(std::span<const Term> terms, ListKind kind) {
        if (terms.empty()) {
            return;
        }
        std::vector<const Term*> other_names;  // than those of the roots
        const std::vector<CountedTag> ranked = rank([&](Shortlist& shortlist) {
            other_names.clear();
            for (const Term& term : terms) {
                if (term.is_synonym || merges_.involves(term.tag)) [[unlikely]] {
                    other_names.push_back(&term);
                    offer(shortlist, term.tag);
                } else {
                    shortlist.offer(term.tag,
                                    static_cast<size_t>(term.tag) < usage_.size() ? usage_[term.tag] : 0);
                }
            }
        });

        std::unordered_map<TagId, const Term*> by_other_name;
        for (const CountedTag& counted : other_names.empty() ? std::vector<CountedTag>() : ranked) {
            by_other_name.emplace(counted.tag->id, nullptr);
        }
        for (const Term* term : other_names) {
            if (const auto place = by_other_name.find(merges_.root_for(term->tag));
                place != by_other_name.end() && place->second == nullptr) {
                place->second = term;
            }
        }
        for (const CountedTag& counted : ranked) {
            const auto other = by_other_name.find(counted.tag->id);
            const bool by_own_name = other == by_other_name.end() || other->second == nullptr ||
                                     matches_own_name(*counted.tag, terms, kind);
            found_.push_back({counted, by_own_name ? counted.tag->name : spelling_behind(*other->second)});
        }
    }

    std::vector<Suggestion>& found() { return found_; }

  private:
    void offer(Shortlist& shortlist, TagId tag) {
        const TagId root = merges_.root_for(tag);
        shortlist.offer(root, sum_over_group(merges_, root, usage_));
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

    static bool matches_own_name(const TagHead& root, std::span<const Term> terms, ListKind kind) {
        const std::vector<std::string> words = search_words_of(root.name);
        for (size_t first = 0; first < words.size(); ++first) {
            if ((first > 0) == (kind == ListKind::LaterTerm) &&
                std::ranges::binary_search(terms, term_of(words, first), {}, &Term::text)) {
                return true;
            }
        }
        return false;
    }

    std::string spelling_behind(const Term& term) {
        Reader& reader = visibility_.reader();
        for (Name& name : reader.store.all<Name>(pg::Where(Name::kByTag).is(reader.tenant.id, term.tag))) {
            const std::vector<std::string> words = search_words_of(name.spelling);
            for (size_t first = 0; first < words.size(); ++first) {
                if (term_of(words, first) == term.text) {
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
    } else if (const std::string prefix = term_of(search_words_of(typed)); !prefix.empty()) {
        for (const ListKind kind : {ListKind::Term, ListKind::LaterTerm}) {
            if (suggester.found().size() < limit) {
                suggester.add_matches(terms_with_prefix(index, kind, prefix), kind);
            }
        }
        if (const size_t length = character_count(prefix);
            suggester.found().empty() && limit > 0 && length >= kMinCharactersForTypo) {
            std::vector<Term> near = terms_one_typo_from(
                index, prefix, length >= kMinCharactersForTypoInPrefix ? Extent::Start : Extent::Whole);
            std::ranges::stable_sort(near, {}, &Term::text);
            suggester.add_matches(near, ListKind::Term);
        }
    }
    return std::move(suggester.found());
}

}  // namespace tagging
