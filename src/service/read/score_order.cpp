// A chunk at a time, newest first, it adds up weights and keeps the best so far. Once it has enough of those,
// the lightest sets cannot lift an item above them on their own. They are then only asked about the others'
// items, so a common tag costs little. The method is known as MaxScore.
#include "service/read/score_order.h"

#include <cmath>

namespace tagging {
namespace {

constexpr int kScoreFractionBits = 44;

// Greater comes first.
struct Scored {
    Score score;
    Microseconds time;  // 0 where numbers tell ages
    ItemNumber item;

    auto operator<=>(const Scored&) const = default;
};

// Sums for some of one chunk's items. It is a sparse set, so starting anew clears no memory.
class ChunkSums {
  public:
    struct Sum {
        Score score;
        ItemNumber item;
    };

    [[nodiscard]] std::span<const Sum> all() const { return sums_; }
    void clear() { sums_.clear(); }

    void add_to_all(ChunkView items, ChunkIndex chunk, Score weight) {
        items.ascend(chunk, 0, [&](ItemNumber item) {
            if (Sum* known = find(item)) {
                known->score += weight;
            } else {
                place_of(item) = static_cast<uint16_t>(sums_.size());
                sums_.push_back({weight, item});
            }
            return true;
        });
    }

    void add_to_known(ChunkView items, Score weight) {
        constexpr size_t kLookUpsPerSearch = 16;
        if (items.bitmap != nullptr || sums_.size() * kLookUpsPerSearch < items.items().size()) {
            for (Sum& sum : sums_) {
                sum.score += items.contains(sum.item) ? weight : 0;
            }
            return;
        }
        for (const ItemNumber item : items.items()) {
            if (Sum* known = find(item)) {
                known->score += weight;
            }
        }
    }

    void drop_below(Score least) {
        if (std::erase_if(sums_, [&](const Sum& sum) { return sum.score < least; }) > 0) {
            for (size_t place = 0; place < sums_.size(); ++place) {
                place_of(sums_[place].item) = static_cast<uint16_t>(place);
            }
        }
    }

  private:
    // What an earlier use has left here fails the test in find().
    static uint16_t& place_of(ItemNumber item) {
        static std::array<uint16_t, kChunkItems> places;
        return places[item & (kChunkItems - 1)];
    }

    Sum* find(ItemNumber item) {
        const size_t place = place_of(item);
        return place < sums_.size() && sums_[place].item == item ? &sums_[place] : nullptr;
    }

    std::vector<Sum> sums_;
};

class TopScores {
  public:
    TopScores(Reader& reader, ItemSet items, std::vector<WeightedSet> sets)
        : index_(reader.index),
          items_(std::move(items)),
          sets_(std::move(sets)),
          has_times_(index_.fields().backdated_items() != nullptr),
          weight_from_(sets_.size() + 1) {
        std::ranges::sort(sets_, std::greater(), &WeightedSet::weight);
        for (size_t set = sets_.size(); set-- > 0;) {
            weight_from_[set] = weight_from_[set + 1] + sets_[set].weight;
        }
    }

    [[nodiscard]] bool has_times() const { return has_times_; }

    // The first that come after a place, in order.
    std::vector<Scored> find(size_t wanted, Scored after) {
        wanted_ = wanted;
        after_ = after;
        needed_ = 1;
        for (ChunkIndex chunk = chunk_of(index_.highest_item());
             chunk >= 0 && needed_ <= std::min(after.score, weight_from_.front()); --chunk) {
            add_up(chunk);
            keep_best(chunk);
            sums_.clear();
            // The later chunks are older, and so lose a tie.
            needed_ = best_.size() == wanted_ ? best_.front().score + (has_times_ ? 0 : 1) : needed_;
        }
        std::ranges::sort(best_, std::greater());
        return std::exchange(best_, {});
    }

  private:
    void add_up(ChunkIndex chunk) {
        for (size_t set = 0; set < sets_.size(); ++set) {
            pg::check_for_interrupts();
            const auto& [items, weight] = sets_[set];
            if (weight_from_[set] >= needed_) {
                sums_.add_to_all(items->view(chunk), chunk, weight);
                continue;
            }
            sums_.drop_below(needed_ - weight_from_[set]);
            if (sums_.all().empty()) {
                return;
            }
            sums_.add_to_known(items->view(chunk), weight);
        }
    }

    // Backwards, since the newer of a tie then mostly comes first. `best_` is a heap with its worst in front.
    void keep_best(ChunkIndex chunk) {
        std::optional<ChunkView> wanted;
        const auto& sums = sums_.all();
        for (size_t left = sums.size(); left-- > 0;) {
            Scored found{sums[left].score, 0, sums[left].item};
            const bool is_full = best_.size() == wanted_;
            if (found.score > after_.score || (is_full && found.score < best_.front().score)) {
                continue;
            }
            if (!(wanted ? *wanted : wanted.emplace(items_->view(chunk))).contains(found.item)) {
                continue;
            }
            found.time = has_times_ ? index_.fields().value_of(kCreatedAtField, found.item).value_or(0) : 0;
            if (found >= after_ || (is_full && found < best_.front())) {
                continue;
            }
            if (is_full) {
                std::ranges::pop_heap(best_, std::greater());
                best_.pop_back();
            }
            best_.push_back(found);
            std::ranges::push_heap(best_, std::greater());
        }
    }

    IndexReader& index_;
    ItemSet items_;
    std::vector<WeightedSet> sets_;  // heaviest first
    bool has_times_;
    std::vector<Score> weight_from_;  // of each set with those after it

    size_t wanted_ = 0;
    Scored after_{};
    Score needed_ = 0;  // to get among the best
    std::vector<Scored> best_;
    ChunkSums sums_;
};

}  // namespace

Score weight_of(int64_t items, int64_t carriers) {
    const double ratio = static_cast<double>(items) / static_cast<double>(std::max<int64_t>(carriers, 1));
    return std::max<Score>(std::llround(std::ldexp(std::log1p(ratio), kScoreFractionBits)), 1);
}

double value_of_score(Score score) {
    return std::ldexp(static_cast<double>(score), -kScoreFractionBits);
}

bool walk_by_score(Reader& reader, const ItemSet& items, std::vector<WeightedSet> sets, size_t wanted,
                   const std::optional<Cursor>& after, const ItemOrder::Visit& visit) {
    std::erase_if(sets, [](const WeightedSet& set) { return !set.items; });
    if (!items || sets.empty() || wanted == 0) {
        return true;
    }
    TopScores top(reader, items, std::move(sets));
    Scored reached{INT64_MAX, 0, 0};
    if (after) {
        reached = {after->number.value_or(0), 0, after->item};
        if (top.has_times()) {
            reached.time = after->time ? *after->time : ItemOrder(reader, 0, {}).age_for(after->item);
        }
    }
    // It takes another round only if a permit refuses items.
    for (size_t batch = std::min<size_t>(wanted, kMaxNumber);; batch *= 4) {
        const std::vector<Scored> best = top.find(batch, reached);
        for (const Scored& next : best) {
            pg::check_for_interrupts();
            if (!visit(
                    {next.item, top.has_times() ? std::optional(next.time) : std::nullopt, {}, next.score})) {
                return false;
            }
        }
        if (best.size() < batch) {
            return true;
        }
        reached = best.back();
    }
}

}  // namespace tagging
