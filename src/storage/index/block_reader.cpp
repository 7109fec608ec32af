#include "storage/index/block_reader.h"

#include <algorithm>

#include "core/base/lru_map.h"

namespace tagging {
namespace {

// The server examines the rest of an index page anyway, so noting this many entries costs little more than
// one.
constexpr size_t kPlacesPerSearch = 64;

size_t bytes_of(const std::vector<BlockDirectory::Place>& places) {
    constexpr size_t kNodeBytes = 112;
    size_t bytes = places.empty() ? 0 : kNodeBytes + places.capacity() * sizeof places[0];
    for (const BlockDirectory::Place& place : places) {
        bytes += heap_bytes(place.bound);
    }
    return bytes;
}

}  // namespace

const BlockDirectory::Place* BlockDirectory::find(std::string_view position) const {
    const auto later = pages_.lower_bound(position);
    if (later == pages_.begin()) {
        return nullptr;
    }
    const std::vector<Place>& places = std::prev(later)->second;
    const auto place = std::ranges::lower_bound(places, position, {}, &Place::bound);
    return place != places.end() ? &*place : nullptr;
}

void BlockDirectory::note(std::string_view after, std::vector<Place> places) {
    // A page that starts within the first block is out of date. One that starts later is kept.
    auto later = pages_.upper_bound(after);
    for (; later != pages_.end() && later->first < places.front().bound; later = pages_.erase(later)) {
        bytes_ -= bytes_of(later->second);
    }
    if (later != pages_.end()) {
        places.erase(std::ranges::upper_bound(places, later->first, {}, &Place::bound), places.end());
    }
    const bool is_covered = later != pages_.begin() && std::prev(later)->second.back().bound > after &&
                            std::prev(later)->second.size() < 2 * kPlacesPerSearch;
    std::vector<Place>& page = is_covered ? std::prev(later)->second : pages_[std::string(after)];
    bytes_ -= bytes_of(page);
    const auto end = page.erase(std::ranges::upper_bound(page, after, {}, &Place::bound),
                                std::ranges::upper_bound(page, places.back().bound, {}, &Place::bound));
    page.insert(end, std::make_move_iterator(places.begin()), std::make_move_iterator(places.end()));
    bytes_ += bytes_of(page);
}

BlockReader::Block BlockReader::block_at(std::string_view position) {
    for (size_t age = 1; age <= std::min(reads_, latest_.size()); ++age) {
        if (const Block& block = latest_[(reads_ - age) % latest_.size()]; block->holds(position)) {
            return block;
        }
    }
    Block found;
    const BlockDirectory::Place* place = directory_.find(position);
    if (place != nullptr) {
        store_.visit_at<BlockView>(place->row, [&](const BlockView& block) {
            found = block.tenant == tenant_ && block.holds(position) ? copy_of(block) : nullptr;
        });
    }
    found = found ? std::move(found) : search(position, place == nullptr);
    return latest_[reads_++ % latest_.size()] = std::move(found);
}

BlockReader::Block BlockReader::search(std::string_view position, bool note_later_ones) {
    Block found;
    std::vector<BlockDirectory::Place> places;
    size_t entries_left = kPlacesPerSearch;
    store_.scan<BlockView>(
        pg::Where().is(tenant_).from(position),
        [&](pg::IndexEntry entry) {
            const std::string_view bound = entry.bytes(BlockView::kBoundInIndex);
            // An entry may be that of an old version of its block, or of a block that is gone.
            if (!found) {
                places.assign(1, {std::string(bound), entry.row()});
                return pg::Verdict::Fetch;
            }
            if (bound != places.back().bound) {
                places.push_back({std::string(bound), entry.row()});
            }
            return --entries_left > 0 ? pg::Verdict::Skip : pg::Verdict::Stop;
        },
        [&](const BlockView& block) {
            found = copy_of(block);
            places.reserve(note_later_ones ? kPlacesPerSearch + 1 : 0);
            return note_later_ones;
        });
    if (!found || !found->holds(position)) {
        fail_on_corrupt_index();
    }
    directory_.note(found->after, std::move(places));
    return found;
}

// Copies come from a pool, whose memory the processor mostly has in its cache. That of malloc it has not.
BlockReader::Block BlockReader::copy_of(const BlockView& block) {
    struct Copy : BlockView {
        std::string memory;
    };
    constexpr size_t kPooled = 24;
    static std::array<std::shared_ptr<Copy>, kPooled> pool;
    check_block(block.bytes, block.checksum);
    const auto spare = std::ranges::find_if(pool, [](const auto& copy) { return copy.use_count() <= 1; });
    std::shared_ptr<Copy> copy = spare != pool.end() && *spare ? *spare : std::make_shared<Copy>();
    if (spare != pool.end() && !*spare) {
        *spare = copy;
    }
    static_cast<BlockView&>(*copy) = block;
    std::string_view rest = copy->memory.assign(block.bound).append(block.after).append(block.bytes);
    for (std::string_view* part : {&copy->bound, &copy->after, &copy->bytes}) {
        *part = rest.substr(0, part->size());
        rest.remove_prefix(part->size());
    }
    return copy;
}

BlockReader::Block BlockReader::next(const BlockView& block) {
    return block.bound != kLastPosition ? block_at(std::string(block.bound) + '\0') : nullptr;
}

BlockReader::Block BlockReader::previous(const BlockView& block) {
    return !block.after.empty() ? block_at(block.after) : nullptr;
}

// No text has this byte, and no position has it more often than a last entry's does.
std::string BlockReader::end_of(std::string_view prefix) {
    return is_found_by_prefix(kind_of(prefix)) ? std::string(prefix) + '\xff'
                                               : position_of(prefix, kLastEntry);
}

}  // namespace tagging
