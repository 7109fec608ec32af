// Ranking tags by their counts. An upper bound on a count is cheap and the exact count may not be, so only
// the tags that could make the top are counted.
#pragma once

#include <algorithm>

#include "service/access/reader.h"

namespace tagging {

struct CountedTag {
    const TagHead* tag;
    int64_t items;
};

// Keeps the candidates with the highest bounds: at least a given number, and all that tie with the last.
class Shortlist {
  public:
    struct Candidate {
        int64_t bound;
        TagId root;

        auto operator<=>(const Candidate&) const = default;
    };

    explicit Shortlist(size_t wanted) : wanted_(wanted), next_cut_(wanted * 4) {}

    // A candidate whose bound is below this need not be offered.
    [[nodiscard]] int64_t threshold() const { return threshold_; }

    void offer(TagId root, int64_t bound) {
        if (bound >= threshold_) {
            candidates_.push_back({bound, root});
            if (candidates_.size() >= next_cut_) {
                cut();
            }
        }
    }

    // Highest first.
    std::span<Candidate> by_bound();

    // By id, each once.
    [[nodiscard]] std::vector<TagId> roots() const;

  private:
    void cut();

    size_t wanted_;
    size_t next_cut_;
    int64_t threshold_ = 0;
    std::vector<Candidate> candidates_;
};

// `offer_all` offers every candidate, and may be called again. `count` gives a root's exact count, or none to
// leave it out. Ties go by slug.
std::vector<CountedTag> top_tags(Reader& reader, size_t limit,
                                 const std::function<void(Shortlist&)>& offer_all,
                                 const std::function<std::optional<int64_t>(TagId root)>& count);

// Offers the root of each tag whose count is not zero. If `few` has a value, no other tag has a count.
void offer_counted(Shortlist& shortlist, const Merges& merges, std::span<const int32_t> counts,
                   const std::optional<std::vector<TagId>>& few = {});

}  // namespace tagging
