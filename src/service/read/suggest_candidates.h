// The tags that the index says may fit a typed text in one way. This checks and ranks as few as it must.
#pragma once

#include "service/access/visibility.h"
#include "service/read/ranking.h"

namespace tagging {

struct Suggestion {
    CountedTag counted;
    std::string matched;  // the tag's name, or the synonym that was typed
};

// A root's count, if it may be offered.
std::optional<int64_t> items_to_offer(Visibility& visibility, TagId root);

class Candidates {
  public:
    Candidates(Visibility& visibility, const TypedText& typed, Fit fit)
        : visibility_(visibility),
          merges_(visibility.reader().vocabulary.merges()),
          typed_(typed),
          fit_(fit) {}

    // Returns false if it does not fit, or is cut and so may fit in another way.
    bool offer(const StoredCompletion& completion);

    // For when only the completions before `stopped_at` were offered. The shortlist was offered every tag.
    void add_leaders(Shortlist& shortlist, std::string_view stopped_at);

    // These add to `found` until it has `limit` tags. Ties in use go by completion, and then by slug. Returns
    // false, having added none, if a completion that was not offered could place.
    bool add_popular(std::vector<Suggestion>& found, size_t limit);
    void add_recent(std::vector<Suggestion>& found, size_t limit);

  private:
    struct Candidate {
        int64_t bound;
        TagId root;
        bool is_own = false;  // the root's own name fits, with this completion
        uint32_t size = 0;    // of its completion
        size_t start = 0;
    };

    struct Rank {
        int64_t items;
        std::string_view completion;
    };

    struct Match {
        std::string completion;
        std::string name;

        auto operator<=>(const Match&) const = default;
    };

    [[nodiscard]] std::string_view completion_of(const Candidate& candidate) const {
        return {completions_.data() + candidate.start, candidate.size};
    }
    // In any order, no one completion is the match.
    [[nodiscard]] std::string_view tie_text_of(const Completion& completion) const {
        return fit_ == Fit::AnyOrder ? std::string_view() : completion.text;
    }
    // Synonyms such as `spring-framework` would take the one place that `entity-framework` can get.
    [[nodiscard]] bool takes_synonyms() const { return fit_ != Fit::Word; }
    std::optional<Match> match_of(const TagHead& root);

    Visibility& visibility_;
    const Merges& merges_;
    const TypedText& typed_;
    Fit fit_;
    std::vector<Candidate> candidates_;
    std::string completions_;
    std::optional<Rank> best_unknown_;  // no tag ranks higher by a completion that was not offered
    std::vector<TagId> lost_names_;     // tags that have lost one of these completions
    std::vector<Entry> tags_;
};

}  // namespace tagging
