// There are two ways. Where the set is dense, the field's sorted list soon has enough of its items. Where it
// is sparse, it is quicker to look up the value of each. The first way shows how dense it is.
#include "service/read/value_order.h"

namespace tagging {
namespace {

using VisitValue = std::function<bool(ValueAndItem)>;

bool comes_before(const ValueOrder& order, ValueAndItem left, ValueAndItem right) {
    return order.descending ? right < left : left < right;
}

// Returns false if it gave up, with `order.after` moved to where it was.
bool walk_sorted_list(IndexReader& index, ItemSource& items, ValueOrder& order, size_t wanted,
                      const VisitValue& visit) {
    // What the other way costs, in entries of the list.
    constexpr double kWorkPerChunk = 100;
    constexpr double kWorkPerItem = 0.25;
    constexpr double kWorkPerTest = 0.03;
    constexpr int64_t kEntriesPerDecision = 256;
    const ValueAndItem start = order.descending ? ValueAndItem{order.range.high, INT64_MAX}
                                                : ValueAndItem{order.range.low, INT64_MIN};
    const double all_items = index.highest_item();
    const double most_items = std::min(items.most_items(), all_items);
    const double fixed_work = (all_items / kChunkItems + 1) * kWorkPerChunk +
                              (&items.candidates() != &items ? most_items * kWorkPerTest : 0);
    double found = 0;
    const auto is_slower_at = [&](double density) {
        return std::max(1.0, static_cast<double>(wanted) - found) >
               density * (fixed_work + all_items * density * kWorkPerItem);
    };
    if (is_slower_at(most_items / (all_items + 1))) {
        return false;
    }
    int64_t walked = 0;
    bool gave_up = false;
    index.fields().walk_numbers(
        order.field, order.after && comes_before(order, start, *order.after) ? *order.after : start,
        order.descending, [&](ValueAndItem entry) {
            if (entry == order.after || !order.range.contains(entry.value)) {
                return entry == order.after;
            }
            if (items.contains(static_cast<ItemNumber>(entry.item)) && (++found, !visit(entry))) {
                return false;
            }
            if (++walked % kEntriesPerDecision == 0 &&
                is_slower_at((found + 0.5) / static_cast<double>(walked))) {
                gave_up = true;
                order.after = entry;
            }
            return !gave_up;
        });
    return !gave_up;
}

std::vector<ValueAndItem> first_by_column(IndexReader& index, ItemSource& items, const ValueOrder& order,
                                          size_t count) {
    const auto in_order = [&](ValueAndItem left, ValueAndItem right) {
        return comes_before(order, left, right);
    };
    ValueRange open = order.range;
    if (order.after) {
        (order.descending ? open.high : open.low) = order.after->value;
    }
    std::vector<ValueAndItem> best;
    std::optional<ValueAndItem> worst_needed;
    const auto cut = [&] {
        const auto last = best.begin() + static_cast<ptrdiff_t>(count - 1);
        std::nth_element(best.begin(), last, best.end(), in_order);
        worst_needed = *last;
        (order.descending ? open.low : open.high) = last->value;
        best.resize(count);
    };
    const auto consider = [&](ItemNumber item, int64_t value) {
        const ValueAndItem entry{value, item};
        if (open.contains(value) && (!order.after || in_order(*order.after, entry)) &&
            (!worst_needed || in_order(entry, *worst_needed))) {
            best.push_back(entry);
            if (best.size() / 2 > count) {
                cut();
            }
        }
    };
    std::vector<ItemNumber> listed;
    const ChunkIndex last_chunk = chunk_of(index.highest_item());
    for (ChunkIndex done = 0; done <= last_chunk; ++done) {
        pg::check_for_interrupts();
        const ChunkIndex chunk = order.descending ? last_chunk - done : done;
        if (ChunkView view = items.view(chunk); view.size > 0) {
            // Looking for a few bits word by word takes longer than listing them.
            if (view.bitmap != nullptr && view.count() < Bitmap::kWords * 2) {
                view.list(chunk, listed);
                view = {nullptr, listed.data(), static_cast<int32_t>(listed.size())};
            }
            index.fields()
                .column(order.field, chunk, view)
                .for_each(chunk, view, order.descending, open, consider);
        }
    }
    if (best.size() > count) {
        cut();
    }
    std::ranges::sort(best, in_order);
    return best;
}

}  // namespace

void walk_by_value(IndexReader& index, const ItemSet& items, ValueOrder order, size_t wanted,
                   const VisitValue& visit) {
    constexpr size_t kGrowth = 8;
    wanted = std::clamp<size_t>(wanted, 1, kMaxNumber);
    if (!items || walk_sorted_list(index, *items, order, wanted, visit)) {
        return;
    }
    for (;; wanted *= kGrowth) {
        const std::vector<ValueAndItem> next = first_by_column(index, *items, order, wanted);
        if (!std::ranges::all_of(next, visit) || next.size() < wanted) {
            return;
        }
        order.after = next.back();
    }
}

}  // namespace tagging
