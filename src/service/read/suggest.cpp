#include "service/read/suggest.h"

#include <unordered_set>

#include "core/base/utf8.h"
#include "core/names/characters.h"
#include "core/names/name.h"
#include "core/names/search_words.h"
#include "core/names/typo.h"
#include "service/read/recency.h"
#include "service/read/seen_names.h"

namespace tagging {
namespace {

// Shorter texts are one typo away from too many names.
constexpr size_t kMinCharactersForTypo = 3;
constexpr size_t kMinCharactersForTypoInPrefix = 4;

using TextTest = std::function<bool(std::string_view)>;

std::vector<Completion> completions_one_typo_from(IndexReader& index, const std::string& typed,
                                                  const TextTest& is_near) {
    constexpr int kFirstNonAscii = 0x80;
    constexpr int kFirstLeadByte = 0xC2;
    constexpr int kLastLeadByte = 0xF4;
    std::vector<Completion> near;
    const std::string rest = typed.substr(first_character(typed).size());
    for (int byte = '!'; byte <= kLastLeadByte;
         byte = byte + 1 == kFirstNonAscii ? kFirstLeadByte : byte + 1) {
        const auto first = static_cast<char>(byte);
        if (byte >= kFirstNonAscii || first == typed.front() || first == rest.front()) {
            index.find_completions(FromWord::First, {&first, 1}, near, is_near);
        } else {
            // The typo can only be that this character was left out or mistyped.
            index.find_completions(FromWord::First, first + typed, near, is_near);
            index.find_completions(FromWord::First, first + rest, near, is_near);
        }
    }
    return near;
}

// The completions that a typed text matches.
struct Wanted {
    std::vector<Completion> completions;
    TextTest matches;
    FromWord word = FromWord::First;
    size_t word_end = 0;  // unless zero, a word must end after this many bytes

    // The first of this name's completions that matches, if any does.
    [[nodiscard]] std::optional<std::string> completion_in(std::string_view name) const {
        const std::vector<std::string> words = search_words_of(name);
        for (size_t first = 0; first < words.size(); ++first) {
            size_t bytes = 0;
            for (size_t next = first; next < words.size() && bytes < word_end; ++next) {
                bytes += words[next].size();
            }
            if ((first > 0) == (word == FromWord::Later) && bytes == word_end) {
                if (std::string text = completion_of(words, first); matches(text)) {
                    return text;
                }
            }
        }
        return std::nullopt;
    }
};

// A final separator ends the word, as in "art/". A final space does not, since the user is still typing.
bool asks_for_whole_words(std::string_view typed) {
    return !character_before(typed, typed.size()).makes_word() && try_slug_of(typed) &&
           Prefix::of_typed(trim_name(typed)).whole_words;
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
                     for (const TagId listed : index.all_listed_tags()) {
                         offer(shortlist, listed);
                     }
                 }
             })) {
            found_.push_back({counted, counted.tag->name});
        }
    }

    void add_matches(const Wanted& wanted) {
        if (wanted.completions.empty()) {
            return;
        }
        bool needs_check = wanted.word_end != 0;
        std::unordered_map<TagId, std::string> matched;
        const auto offer_all = [&](Shortlist& shortlist) {
            for (const Completion& completion : wanted.completions) {
                if (completion.is_synonym || merges_.involves(completion.tag)) [[unlikely]] {
                    needs_check = true;
                    offer(shortlist, completion.tag);
                } else {
                    shortlist.offer(completion.tag, Merges::count_in(usage_, completion.tag));
                }
            }
        };
        const auto accepts = [&](const TagHead& root) {
            if (!needs_check || wanted.completion_in(root.name)) {
                return true;
            }
            std::optional<std::string> name = other_name_of(root, wanted);
            if (name) {
                matched[root.id] = std::move(*name);
            }
            return name.has_value();
        };
        for (const CountedTag& counted : rank(offer_all, accepts)) {
            const auto other = matched.find(counted.tag->id);
            found_.push_back({counted, other != matched.end() ? other->second : counted.tag->name});
        }
    }

    std::vector<Suggestion>& found() { return found_; }

  private:
    void offer(Shortlist& shortlist, TagId tag) {
        const TagId root = merges_.root_for(tag);
        shortlist.offer(root, merges_.sum_over_members(root, usage_));
    }

    std::vector<CountedTag> rank(const std::function<void(Shortlist&)>& offer_all,
                                 const std::function<bool(const TagHead&)>& accepts = {}) {
        std::unordered_set<TagId> offered;
        for (const Suggestion& earlier : found_) {
            offered.insert(earlier.counted.tag->id);
        }
        const auto count = [&](TagId root) {
            const std::optional<int64_t> items =
                offered.contains(root) ? std::nullopt : visibility_.items_of(root);
            const bool kept =
                items && !vocabulary_.tag(root).archived && (!accepts || accepts(vocabulary_.tag(root)));
            return kept ? items : std::nullopt;
        };
        if (sort_ == SuggestSort::Popular) {
            return top_tags(visibility_.reader(), limit_ - found_.size(), offer_all, count);
        }
        Shortlist all(std::numeric_limits<TagId>::max());
        offer_all(all);
        return latest_tags(visibility_, all.roots(), limit_ - found_.size(), count);
    }

    // Of the names that match and may be shown, the one with the first completion.
    std::optional<std::string> other_name_of(const TagHead& root, const Wanted& wanted) {
        std::optional<std::pair<std::string, std::string>> first;
        for (const Name& name : seen_names_of(visibility_, root)) {
            if (std::optional<std::string> completion = wanted.completion_in(name.spelling)) {
                const bool is_own_slug = name.tag == root.id && !name.is_synonym;
                const std::pair match(std::move(*completion), is_own_slug ? root.name : name.spelling);
                first = first ? std::min(*first, match) : match;
            }
        }
        return first ? std::optional(first->second) : std::nullopt;
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    const Merges& merges_;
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
        const bool whole_words = prefix.size() < kMaxCompletionBytes && asks_for_whole_words(typed);
        for (const FromWord word : {FromWord::First, FromWord::Later}) {
            if (suggester.found().size() < limit) {
                Wanted wanted{{},
                              [&](std::string_view text) { return text.starts_with(prefix); },
                              word,
                              whole_words ? prefix.size() : 0};
                index.find_completions(word, prefix, wanted.completions);
                suggester.add_matches(wanted);
            }
        }
        if (const size_t length = character_count(prefix);
            suggester.found().empty() && limit > 0 && length >= kMinCharactersForTypo) {
            const Extent extent = length >= kMinCharactersForTypoInPrefix ? Extent::Start : Extent::Whole;
            const TextTest is_near = [&](std::string_view text) {
                return within_one_typo(prefix, text, extent);
            };
            suggester.add_matches({completions_one_typo_from(index, prefix, is_near), is_near});
        }
    }
    return std::move(suggester.found());
}

}  // namespace tagging
