#include "service/read/ranking.h"

namespace tagging {

namespace {

// Of very many candidates with one bound, only the first by slug can place. So this goes through the tenant's
// tags in that order, until that has cost as much as considering them all would.
void consider_tied(Reader& reader, std::span<Shortlist::Candidate> tied, size_t limit, const auto& consider) {
    constexpr size_t kFewestToWalk = 256;
    constexpr size_t kCandidatesPerRow = 2;
    // A root can be offered under several names.
    std::ranges::sort(tied);
    tied = {tied.begin(), std::unique(tied.begin(), tied.end())};
    std::vector<bool> considered(tied.size());
    size_t at_bound = 0;
    if (tied.size() >= kFewestToWalk && tied.size() / kCandidatesPerRow > limit) {
        size_t rows_left = tied.size() / kCandidatesPerRow;
        walk_tags_by_slug(reader.store, reader.tenant.id, [&](TagId tag) {
            const auto found = std::ranges::lower_bound(tied, tag, {}, &Shortlist::Candidate::root);
            if (found != tied.end() && found->root == tag) {
                considered[found - tied.begin()] = true;
                at_bound += consider(tag) == found->bound ? 1 : 0;
            }
            return at_bound < limit && --rows_left > 0;
        });
    }
    for (size_t i = 0; i < tied.size() && at_bound < limit; ++i) {
        if (!considered[i]) {
            consider(tied[i].root);
        }
    }
}

std::vector<TagId> likely_winners(std::span<const Shortlist::Candidate> by_bound, size_t limit) {
    std::vector<TagId> roots;
    roots.reserve(std::min(by_bound.size(), limit));
    for (const auto [bound, root] : by_bound.first(std::min(by_bound.size(), limit))) {
        if (bound > 0) {
            roots.push_back(root);
        }
    }
    return roots;
}

}  // namespace

void Shortlist::cut() {
    const auto last_wanted = candidates_.begin() + static_cast<ptrdiff_t>(wanted_) - 1;
    std::ranges::nth_element(candidates_, last_wanted, std::greater());
    threshold_ = last_wanted->bound;
    std::erase_if(candidates_, [&](const Candidate& candidate) { return candidate.bound < threshold_; });
    next_cut_ = std::max(next_cut_, candidates_.size() * 2);
}

// Those at the threshold may be very many, and are mostly out of reach.
std::span<Shortlist::Candidate> Shortlist::by_bound() {
    if (candidates_.size() > wanted_) {
        cut();
    }
    const auto lowest = std::partition(candidates_.begin(), candidates_.end(),
                                       [&](Candidate one) { return one.bound > threshold_; });
    std::ranges::sort(candidates_.begin(), lowest, std::greater(), &Candidate::bound);
    return candidates_;
}

std::vector<TagId> Shortlist::roots() const {
    std::vector<TagId> roots(candidates_.size());
    std::ranges::transform(candidates_, roots.begin(), &Candidate::root);
    if (!std::ranges::is_sorted(roots)) {
        std::ranges::sort(roots);
    }
    roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
    return roots;
}

std::vector<CountedTag> top_tags(Reader& reader, size_t limit,
                                 const std::function<void(Shortlist&)>& offer_all,
                                 const std::function<std::optional<int64_t>(TagId root)>& count) {
    constexpr size_t kMoreThanAnyTenantHas = size_t{1} << 32;
    constexpr size_t kSpareCandidates = 4;
    const auto better = [](const CountedTag& left, const CountedTag& right) {
        return left.items != right.items ? left.items > right.items : left.tag->slug < right.tag->slug;
    };
    std::vector<CountedTag> best;  // a heap, with the worst on top
    const auto out_of_reach = [&](int64_t bound) {
        return best.size() == limit && bound < best.front().items;
    };

    const auto consider = [&](TagId root) {
        pg::check_for_interrupts();
        const std::optional<int64_t> items = count(root);
        if (items) {
            best.push_back({&reader.vocabulary.tag(root), *items});
            std::ranges::push_heap(best, better);
        }
        if (best.size() > limit) {
            std::ranges::pop_heap(best, better);
            best.pop_back();
        }
        return items;
    };

    // Each round takes the bounds below those of the round before.
    int64_t done_from = INT64_MAX;
    for (size_t wanted = std::min(limit, kMoreThanAnyTenantHas) + kSpareCandidates;
         limit > 0 && done_from > 0 && !out_of_reach(done_from - 1); wanted *= 4) {
        Shortlist shortlist(wanted);
        offer_all(shortlist);
        std::span<Shortlist::Candidate> rest = shortlist.by_bound();
        reader.vocabulary.expect(likely_winners(rest, limit));
        while (!rest.empty() && !out_of_reach(rest.front().bound)) {
            const int64_t bound = rest.front().bound;
            const auto end =
                std::ranges::upper_bound(rest, bound, std::greater(), &Shortlist::Candidate::bound);
            if (bound < done_from) {
                consider_tied(reader, {rest.begin(), end}, limit, consider);
            }
            rest = {end, rest.end()};
        }
        done_from = shortlist.threshold();
    }
    std::ranges::sort_heap(best, better);
    return best;
}

void offer_counted(Shortlist& shortlist, const Merges& merges, std::span<const int32_t> counts,
                   const std::optional<std::vector<TagId>>& few) {
    for (const TagId root : merges.roots()) {
        if (const int64_t bound = merges.sum_over_members(root, counts); bound > 0) {
            shortlist.offer(root, bound);
        }
    }
    const auto offer_plain = [&](TagId tag, int32_t least) {
        if (counts[tag] >= least && !merges.involves(tag)) {
            shortlist.offer(tag, counts[tag]);
        }
    };
    if (few) {
        std::ranges::for_each(*few, [&](TagId tag) { offer_plain(tag, 1); });
        return;
    }
    // A whole stretch is tested with vector instructions, and mostly ruled out.
    constexpr size_t kStretch = 16;
    for (size_t first = 0; first < counts.size(); first += kStretch) {
        const size_t end = std::min(first + kStretch, counts.size());
        const auto least = static_cast<int32_t>(std::clamp<int64_t>(shortlist.threshold(), 1, INT32_MAX));
        if (end - first == kStretch) {
            int32_t reached = 0;
            for (size_t i = 0; i < kStretch; ++i) {
                reached |= counts[first + i] >= least ? 1 : 0;
            }
            if (reached == 0) {
                continue;
            }
        }
        for (auto tag = static_cast<TagId>(first); static_cast<size_t>(tag) < end; ++tag) {
            offer_plain(tag, least);
        }
    }
}

}  // namespace tagging
