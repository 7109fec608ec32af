#include "service/read/suggest_candidates.h"

#include <unordered_set>

#include "core/base/sorting.h"
#include "service/read/recency.h"
#include "service/read/seen_names.h"

namespace tagging {
namespace {

std::unordered_set<TagId> roots_of(const std::vector<Suggestion>& found) {
    std::unordered_set<TagId> roots;
    for (const Suggestion& suggestion : found) {
        roots.insert(suggestion.counted.tag->id);
    }
    return roots;
}

}  // namespace

std::optional<int64_t> items_to_offer(Visibility& visibility, TagId root) {
    const std::optional<int64_t> items = visibility.items_of(root);
    return items && !visibility.reader().vocabulary.tag(root).archived ? items : std::nullopt;
}

bool Candidates::offer(const StoredCompletion& completion) {
    if ((completion.is_synonym && !takes_synonyms()) || !typed_.fits(completion, fit_)) {
        return false;
    }
    completion.decode_tags(tags_);
    const size_t start = completions_.size();
    completions_.append(tie_text_of(completion));
    for (const Entry entry : tags_) {
        const auto tag = static_cast<TagId>(entry.major);
        if (entry.minor < 0) {
            lost_names_.push_back(tag);
            continue;
        }
        const TagId root = merges_.root_for(tag);
        candidates_.push_back({visibility_.most_items_of(root), root,
                               root == tag && !completion.is_synonym && !completion.is_cut,
                               static_cast<uint32_t>(completions_.size() - start), start});
    }
    return !completion.is_cut;
}

void Candidates::add_leaders(Shortlist& shortlist, std::string_view stopped_at) {
    for (const auto& [bound, root] : shortlist.by_bound()) {
        if (bound > shortlist.threshold()) {
            candidates_.push_back({bound, root});
        }
    }
    // An unused tag gains nothing by having the word.
    if (fit_ != Fit::Word || shortlist.threshold() > 0) {
        best_unknown_ = {shortlist.threshold(), stopped_at};
    }
}

// The first completion that fits: of the root's own names if any does, or else of those that may be shown.
std::optional<Candidates::Match> Candidates::match_of(const TagHead& root) {
    std::optional<Match> first;
    const auto try_name = [&](const SearchText& text, const std::string& shown) {
        for_each_completion(text, [&](const Completion& completion) {
            if (typed_.fits(completion, fit_)) {
                Match match{std::string(tie_text_of(completion.as_stored())), shown};
                first = first && *first < match ? *first : std::move(match);
            }
        });
    };
    try_name(SearchText::of_name(root.name), root.name);
    if (root.slug != root.name && compare_identities(root.slug, slug_of(root.name)) != 0) {
        try_name(SearchText::of_name(root.slug), root.name);
    }
    if (first || !takes_synonyms()) {
        return first;
    }
    for (const Name& name : seen_names_of(visibility_, root)) {
        const bool is_own = name.tag == root.id && !name.is_synonym;
        try_name(SearchText::of_name(name.spelling), is_own ? root.name : name.spelling);
    }
    return first;
}

bool Candidates::add_popular(std::vector<Suggestion>& found, size_t limit) {
    struct Placed {
        CountedTag counted;
        Match match;
    };
    const auto is_before = [](const Placed& placed, Rank other) {
        return placed.counted.items != other.items ? placed.counted.items > other.items
                                                   : placed.match.completion < other.completion;
    };
    const auto better = [](const Placed& left, const Placed& right) {
        return std::tie(right.counted.items, left.match.completion, left.counted.tag->slug) <
               std::tie(left.counted.items, right.match.completion, right.counted.tag->slug);
    };
    const auto less_promising = [&](const Candidate& left, const Candidate& right) {
        return left.bound != right.bound ? left.bound < right.bound
                                         : completion_of(left) > completion_of(right);
    };
    if (found.size() >= limit || candidates_.empty()) {
        return found.size() >= limit || !best_unknown_;
    }
    const size_t wanted = limit - found.size();
    std::vector<Placed> best;  // a heap, with the worst on top
    const auto shuts_out = [&](Rank other) {
        return best.size() == wanted && is_before(best.front(), other);
    };

    std::unordered_set<TagId> decided = roots_of(found);
    std::ranges::sort(lost_names_);
    std::ranges::make_heap(candidates_, less_promising);
    for (auto end = candidates_.end(); end != candidates_.begin(); --end) {
        pg::check_for_interrupts();
        const Candidate next = candidates_.front();
        if (shuts_out({next.bound, completion_of(next)}) ||
            (best_unknown_ && next.bound < best_unknown_->items)) {
            break;
        }
        std::pop_heap(candidates_.begin(), end, less_promising);
        const std::optional<int64_t> items =
            decided.contains(next.root) ? std::nullopt : items_to_offer(visibility_, next.root);
        if (!items) {
            continue;
        }
        decided.insert(next.root);
        const TagHead& root = visibility_.reader().vocabulary.tag(next.root);
        if (std::optional<Match> match = next.is_own && !std::ranges::binary_search(lost_names_, next.root)
                                             ? Match{std::string(completion_of(next)), root.name}
                                             : match_of(root)) {
            best.push_back({{&root, *items}, std::move(*match)});
            std::ranges::push_heap(best, better);
        }
        if (best.size() > wanted) {
            std::ranges::pop_heap(best, better);
            best.pop_back();
        }
    }
    if (best_unknown_ && !shuts_out(*best_unknown_)) {
        return false;
    }
    std::ranges::sort_heap(best, better);
    for (Placed& placed : best) {
        found.push_back({placed.counted, std::move(placed.match.name)});
    }
    return true;
}

void Candidates::add_recent(std::vector<Suggestion>& found, size_t limit) {
    if (found.size() >= limit || candidates_.empty()) {
        return;
    }
    std::vector<TagId> roots(candidates_.size());
    std::ranges::transform(candidates_, roots.begin(), &Candidate::root);
    sort_unique(roots);
    const std::unordered_set<TagId> offered = roots_of(found);
    std::unordered_map<TagId, std::string> matched;
    const auto count = [&](TagId root) -> std::optional<int64_t> {
        const std::optional<int64_t> items =
            offered.contains(root) ? std::nullopt : items_to_offer(visibility_, root);
        std::optional<Match> match =
            items ? match_of(visibility_.reader().vocabulary.tag(root)) : std::nullopt;
        if (!match) {
            return std::nullopt;
        }
        matched[root] = std::move(match->name);
        return items;
    };
    for (const CountedTag& counted : latest_tags(visibility_, roots, limit - found.size(), count)) {
        found.push_back({counted, std::move(matched[counted.tag->id])});
    }
}

}  // namespace tagging
