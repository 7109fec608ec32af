#include "storage/index/forward_blocks.h"

#include <algorithm>

#include "core/index/chunk.h"
#include "storage/index/blocks.h"

namespace tagging {
namespace {

class BlockPicker {
  public:
    BlockPicker(pg::Store& store, TenantId tenant, std::span<const ItemNumber> items, ForwardPlaces& known,
                const std::function<void(const ForwardFragment&)>& visit)
        : store_(store),
          tenant_(tenant),
          list_(list_key(ListKind::Forward, chunk_of(items.front()))),
          items_(items),
          places_(known.places),
          visit_(visit) {}

    void run() {
        // Passing the blocks of this many items costs as much as a new descent.
        constexpr ItemNumber kMaxGap = 4096;
        constexpr int64_t kUsualItemsPerBlock = 400;
        while (!items_.empty()) {
            if (try_known_place()) {
                continue;
            }
            const auto gap = std::ranges::adjacent_find(
                items_, [](auto left, auto right) { return right - left > kMaxGap; });
            last_ = gap != items_.end() ? *gap : items_.back();
            // The server tests every entry of an index page up to a scan's end. So the scan is first given an
            // end that the last block's bound probably lies before.
            const std::string likely_end = position_of(list_, {last_ + kUsualItemsPerBlock, 0});
            const std::string start = position_of(list_, {items_.front(), kFirstEntry.minor});
            if (!scan(pg::Where().is(tenant_).from(start).through(likely_end)) &&
                !scan(pg::Where().is(tenant_).after(likely_end))) {
                return;
            }
        }
    }

  private:
    using Place = ForwardPlaces::Place;

    // The last item that a block with this bound may hold. The next block may hold more of the same item.
    [[nodiscard]] int64_t reach_of(std::string_view bound) const {
        return bound.starts_with(list_) ? major_in(bound, list_) : kLastEntry.major;
    }

    void pass_items_before(int64_t end) {
        items_ = {std::ranges::find_if(items_, [&](ItemNumber item) { return item >= end; }), items_.end()};
    }

    // Returns where the block lies, and which items it alone holds.
    Place read(const BlockInPlace& block) {
        Place place{std::numeric_limits<ItemNumber>::max(), 0, block.checksum, block.place};
        visit_fragments(block, list_, [&](const Fragment& stored) {
            const ForwardFragment fragment(stored.encoded);
            place.after = std::min(place.after, fragment.first_item());
            place.before = fragment.last_item();
            visit_(fragment);
        });
        return place;
    }

    bool try_known_place() {
        const auto place = std::ranges::upper_bound(places_, items_.front(), {}, &Place::before);
        if (place == places_.end() || place->after >= items_.front()) {
            return false;
        }
        bool served = false;
        store_.visit_at<BlockInPlace>(place->row, [&](const BlockInPlace& block) {
            // A scan for an item at its very end would read it again.
            const auto later = std::ranges::lower_bound(items_, place->before);
            served = block.tenant == tenant_ && block.checksum == place->checksum &&
                     (later == items_.end() || *later > reach_of(block.bound));
            if (served) {
                if (const Place found = read(block);
                    found.after != place->after || found.before != place->before) {
                    fail_on_corrupt_index();
                }
                items_ = {later, items_.end()};
            }
        });
        return served;
    }

    void note(Place place) {
        if (place.after < place.before) {
            const auto first = std::ranges::upper_bound(places_, place.after, {}, &Place::before);
            const auto end = std::find_if(first, places_.end(),
                                          [&](const Place& other) { return other.after >= place.before; });
            if (end - first == 1) {
                *first = place;
            } else {
                places_.insert(places_.erase(first, end), place);
            }
        }
    }

    // Returns true if it has got past last_. An entry that is passed over moves nothing on, since the index
    // also has those of blocks that the snapshot does not show.
    bool scan(const pg::Where& where) {
        int64_t reached = 0;
        store_.scan<BlockInPlace>(
            where,
            [&](pg::IndexEntry entry) {
                const bool wanted = reach_of(entry.bytes(BlockInPlace::kBoundInIndex)) >= items_.front();
                return wanted ? pg::Verdict::Fetch : pg::Verdict::Skip;
            },
            [&](const BlockInPlace& block) {
                note(read(block));
                reached = reach_of(block.bound);
                pass_items_before(reached);
                last_ = !items_.empty() && items_.front() == reached ? std::max(last_, reached) : last_;
                return reached <= last_;
            });
        return reached > last_;
    }

    pg::Store& store_;
    TenantId tenant_;
    std::string list_;
    std::span<const ItemNumber> items_;  // those still wanted
    int64_t last_ = 0;                   // of the stretch being scanned
    std::vector<Place>& places_;
    const std::function<void(const ForwardFragment&)>& visit_;
};

}  // namespace

void read_forward_fragments(pg::Store& store, TenantId tenant, std::span<const ItemNumber> items,
                            ForwardPlaces& known, const std::function<void(const ForwardFragment&)>& visit) {
    BlockPicker(store, tenant, items, known, visit).run();
}

}  // namespace tagging
