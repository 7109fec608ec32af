#include "service/read/suggest.h"

#include "core/names/name.h"
#include "service/read/recency.h"
#include "service/read/seen_names.h"

namespace tagging {
namespace {

std::vector<Suggestion> suggest_top_tags(Visibility& visibility, SuggestSort sort, size_t limit) {
    Reader& reader = visibility.reader();
    const Merges& merges = reader.vocabulary.merges();
    const auto offer_all = [&](Shortlist& shortlist) {
        offer_counted(shortlist, merges, visibility.most_usage());
        if (shortlist.threshold() == 0) {
            for (const TagId listed : reader.index.all_listed_tags()) {
                shortlist.offer(merges.root_for(listed), visibility.most_items_of(merges.root_for(listed)));
            }
        }
    };
    const auto count = [&](TagId root) { return items_to_offer(visibility, root); };
    const auto latest = [&] {
        Shortlist all(std::numeric_limits<TagId>::max());
        offer_all(all);
        return latest_tags(visibility, all.roots(), limit, count);
    };
    std::vector<Suggestion> found;
    for (const CountedTag& counted :
         sort == SuggestSort::Popular ? top_tags(reader, limit, offer_all, count) : latest()) {
        found.push_back({counted, counted.tag->name});
    }
    return found;
}

// How little a tag's names differ from what was typed, in the steps by which a name resolves.
int closeness_of(Visibility& visibility, const TagHead& root, std::string_view typed) {
    const std::string key = spelling_key_of(typed);
    const std::string slug = lenient_slug_of(typed);
    std::array<bool, 3> same = {false, root.slug == slug, false};
    for (const Name& name : seen_names_of(visibility, root)) {
        same[0] |= spelling_key_of(name.spelling) == key;
        same[1] |= !name.pin.empty() && lenient_slug_of(name.spelling) == slug;
        same[2] |= name.pin.empty() && name.identity == identity_of(slug);
    }
    return static_cast<int>(same.end() - std::ranges::find(same, true));
}

class Suggester {
  public:
    Suggester(Visibility& visibility, std::string_view typed, SuggestSort sort, size_t limit)
        : visibility_(visibility),
          completions_(visibility.reader().index.completions()),
          as_typed_(typed),
          typed_(typed),
          sort_(sort),
          limit_(limit) {}

    std::vector<Suggestion> suggest() && {
        if (wants(Fit::Start)) {
            add_starts();
        }
        if (wants(Fit::AnyOrder)) {
            add_in_any_order();
        }
        if (found_.empty() && wants(Fit::Typo)) {
            Candidates candidates(visibility_, typed_, Fit::Typo);
            completions_.near(typed_.key_for(Fit::Typo), typed_.typo_extent(), offering_to(candidates));
            add(candidates, limit_);
        }
        return std::move(found_);
    }

  private:
    // A search that may not need all of a text's completions reads a few blocks, and then starts over with
    // more.
    static constexpr size_t kFirstBlocks = 3;
    static constexpr size_t kGrowth = 6;

    static CompletionReader::Visit offering_to(Candidates& candidates) {
        return [&candidates](const StoredCompletion& completion) { candidates.offer(completion); };
    }

    [[nodiscard]] bool wants(Fit fit) const { return found_.size() < limit_ && typed_.allows(fit); }

    bool add(Candidates& candidates, size_t limit) {
        if (sort_ == SuggestSort::Popular) {
            return candidates.add_popular(found_, limit);
        }
        candidates.add_recent(found_, limit);
        return true;
    }

    // Several tags may have the text: `resume` and `résumé`.
    void add_whole_names(Candidates& candidates) {
        add(candidates, SIZE_MAX);
        if (found_.size() > 1) {
            std::unordered_map<const TagHead*, int> closeness;
            for (const Suggestion& one : found_) {
                closeness[one.counted.tag] = closeness_of(visibility_, *one.counted.tag, as_typed_);
            }
            std::ranges::stable_sort(found_, std::greater(),
                                     [&](const Suggestion& one) { return closeness[one.counted.tag]; });
            found_.resize(std::min(found_.size(), limit_));
        }
    }

    // The completions of any one word will do, so this looks for a rare one.
    void add_in_any_order() {
        constexpr size_t kWordsTried = 3;
        const std::span words = std::span(typed_.words()).first(std::min(typed_.words().size(), kWordsTried));
        for (size_t blocks = kFirstBlocks;; blocks *= kGrowth) {
            for (const std::string_view word : words) {
                if (is_short(word) && word != words.front()) {
                    continue;
                }
                Candidates candidates(visibility_, typed_, Fit::AnyOrder);
                if (!completions_.starting_with(word.substr(0, Completion::kMaxLaterBytes),
                                                offering_to(candidates), blocks)) {
                    add(candidates, limit_);
                    return;
                }
            }
        }
    }

    // A short text may start very many completions. Then its short lists give the most used tags, and
    // completions are read only as far as it takes to break a tie.
    void add_starts() {
        const bool by_use = sort_ == SuggestSort::Popular;
        std::optional<Leaders> leaders;
        for (size_t blocks = by_use && is_short(typed_.text()) ? kFirstBlocks : SIZE_MAX;;
             blocks *= kGrowth) {
            Candidates whole(visibility_, typed_, Fit::Whole);
            Candidates starts(visibility_, typed_, Fit::Start);
            Candidates later(visibility_, typed_, Fit::LaterStart);
            Candidates words(visibility_, typed_, Fit::Word);
            const std::optional<std::string> stopped_at = completions_.starting_with(
                typed_.key_for(Fit::Start),
                [&](const StoredCompletion& completion) {
                    words.offer(completion);
                    whole.offer(completion) || starts.offer(completion) || later.offer(completion);
                },
                blocks);
            if (!leaders) {
                add_whole_names(whole);
            }
            if (stopped_at) {
                leaders = leaders ? std::move(leaders) : leaders_of_short_lists();
                starts.add_leaders(leaders->starts, *stopped_at);
                words.add_leaders(leaders->words, *stopped_at);
            }
            if (add(starts, limit_) && (!by_use || move_up_most_used(words))) {
                add(later, limit_);
                return;
            }
        }
    }

    // The most used tag with the typed word in its name is in the top five. Or else `and` would show only
    // tags that start with `android`, and never `drag-and-drop`. Returns as add_popular does.
    bool move_up_most_used(Candidates& words) {
        constexpr ptrdiff_t kLowestPlace = 4;
        std::vector<Suggestion> with_word;
        if (std::ssize(found_) > kLowestPlace && !words.add_popular(with_word, 1)) {
            return false;
        }
        if (with_word.empty() || with_word[0].counted.items == 0) {
            return true;
        }
        auto place = std::ranges::find(found_, with_word[0].counted.tag,
                                       [](const auto& one) { return one.counted.tag; });
        if (place == found_.end()) {
            *--place = std::move(with_word[0]);
        }
        std::rotate(std::min(found_.begin() + kLowestPlace, place), place, place + 1);
        return true;
    }

    struct Leaders {
        Shortlist starts;
        Shortlist words;
    };

    Leaders leaders_of_short_lists() {
        constexpr size_t kSpare = 32;
        Leaders leaders{Shortlist(std::min<size_t>(limit_, std::numeric_limits<TagId>::max()) + kSpare),
                        Shortlist(kSpare)};
        const Merges& merges = visibility_.reader().vocabulary.merges();
        completions_.for_each_tag_of_short(typed_.text(), [&](std::span<const Entry> tags, Fit fit) {
            for (const Entry tag : tags) {
                const TagId root = merges.root_for(static_cast<TagId>(tag.major));
                const int64_t bound = visibility_.most_items_of(root);
                leaders.starts.offer(root, bound);
                if (fit == Fit::Word) {
                    leaders.words.offer(root, bound);
                }
            }
        });
        return leaders;
    }

    Visibility& visibility_;
    CompletionReader completions_;
    std::string_view as_typed_;
    TypedText typed_;
    SuggestSort sort_;
    size_t limit_;
    std::vector<Suggestion> found_;
};

}  // namespace

std::vector<Suggestion> suggest(Visibility& visibility, std::string_view typed, SuggestSort sort,
                                size_t limit) {
    return is_blank(typed) ? suggest_top_tags(visibility, sort, limit)
                           : Suggester(visibility, typed, sort, limit).suggest();
}

}  // namespace tagging
