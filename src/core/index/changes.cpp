#include "core/index/changes.h"

#include <algorithm>
#include <numeric>

namespace tagging {
namespace {

// These three visit each list with its changes, in the order given. `spare` is only room to work in.
template <typename Visit>
void visit_sorted(std::span<const uint32_t> lists, std::span<Entry> changes, Visit visit) {
    for (auto first = lists.begin(), end = first; first != lists.end(); first = end) {
        end = std::upper_bound(first, lists.end(), *first);
        visit(*first, changes.subspan(first - lists.begin(), end - first));
    }
}

template <typename Visit>
void arrange_by_counting(std::span<const uint32_t> lists, uint32_t highest, std::span<const Entry> changes,
                         std::span<Entry> spare, Visit visit) {
    std::vector<uint32_t> ends(highest + 1);
    for (const uint32_t list : lists) {
        ++ends[list];
    }
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    for (size_t i = 0; i < lists.size(); ++i) {
        spare[ends[lists[i]]++] = changes[i];
    }
    for (uint32_t list = 0, first = 0; list <= highest; first = ends[list++]) {
        if (first < ends[list]) {
            visit(list, spare.subspan(first, ends[list] - first));
        }
    }
}

template <typename Visit>
void arrange_by_list(std::span<uint32_t> lists, std::span<Entry> changes, std::vector<Entry>& spare,
                     Visit visit) {
    constexpr size_t kMaxListsPerChange = 8;
    if (std::ranges::is_sorted(lists)) {
        return visit_sorted(lists, changes, visit);
    }
    spare.resize(std::max(spare.size(), changes.size()));
    if (const uint32_t highest = std::ranges::max(lists); highest / kMaxListsPerChange < changes.size()) {
        return arrange_by_counting(lists, highest, changes, spare, visit);
    }
    std::vector<std::pair<uint32_t, uint32_t>> order(lists.size());
    for (uint32_t i = 0; i < lists.size(); ++i) {
        order[i] = {lists[i], i};
    }
    std::ranges::sort(order);
    for (size_t i = 0; i < order.size(); ++i) {
        lists[i] = order[i].first;
        spare[i] = changes[order[i].second];
    }
    visit_sorted(lists, spare, visit);
}

}  // namespace

void Backlog::add(std::string block) {
    block_bytes_ += sizeof(std::string) + block.capacity();
    blocks_.push_back(std::move(block));
}

void Backlog::sort_new_blocks() {
    const auto sorted = static_cast<ptrdiff_t>(fragments_.size());
    for (; sorted_blocks_ < blocks_.size(); ++sorted_blocks_) {
        FragmentReader reader(blocks_[sorted_blocks_]);
        for (Fragment fragment; reader.next(fragment);) {
            fragments_.push_back({sortable_start_of(fragment.list), fragment});
        }
    }
    const auto by_list = [](const Sortable& left, const Sortable& right) {
        if (left.key_start != right.key_start) {
            return left.key_start < right.key_start;
        }
        return left.fragment.list.size() > sizeof left.key_start && left.fragment.list < right.fragment.list;
    };
    // Stable, because changes mostly arrive in the order of their entries, which then need no sort.
    std::stable_sort(fragments_.begin() + sorted, fragments_.end(), by_list);
    std::inplace_merge(fragments_.begin(), fragments_.begin() + sorted, fragments_.end(), by_list);
}

void Backlog::for_each_list(std::string_view prefix, const Visit& visit) {
    if (sorted_blocks_ < blocks_.size()) {
        sort_new_blocks();
    }
    auto next = std::partition_point(fragments_.begin(), fragments_.end(), [&](const Sortable& sortable) {
        return sortable.fragment.list < prefix;
    });
    std::vector<Entry> changes;
    while (next != fragments_.end() && next->fragment.list.starts_with(prefix)) {
        const std::string_view list = next->fragment.list;
        changes.clear();
        for (; next != fragments_.end() && next->fragment.list == list; ++next) {
            decode(next->fragment, changes);
        }
        settle(shape_of(list), changes);
        if (!changes.empty()) {
            visit(list, changes);
        }
    }
}

std::vector<Entry> Backlog::changes_to(std::string_view list) {
    // Sorting a short log costs as much as several searches through it, and most readers make only a few.
    constexpr size_t kMaxBlocksToSearch = 32;
    constexpr int kMaxSearches = 8;
    std::vector<Entry> found;
    if (sorted_blocks_ == 0 && blocks_.size() <= kMaxBlocksToSearch && ++searches_ <= kMaxSearches) {
        for (const std::string& block : blocks_) {
            FragmentReader reader(block);
            for (Fragment fragment; reader.next(fragment);) {
                if (fragment.list == list) {
                    decode(fragment, found);
                }
            }
        }
        settle(shape_of(list), found);
        return found;
    }
    for_each_list(list, [&](std::string_view, std::vector<Entry>& changes) { found.swap(changes); });
    return found;
}

uint32_t Changes::find_part(ListKind kind, Naming naming) {
    constexpr size_t kUsualParts = 16;

    const auto found = std::ranges::find_if(
        parts_, [&](const Part& part) { return part.kind == kind && part.naming == naming; });
    const auto place = static_cast<uint32_t>(found - parts_.begin());
    if (found == parts_.end()) {
        parts_.reserve(kUsualParts);
        parts_.push_back({kind, naming});
    }
    latest_part_of_[static_cast<uint8_t>(kind)] = place + 1;
    return place;
}

Changes::List Changes::list(std::string_view key) {
    const uint32_t place = part_for(kind_of(key), Naming::Key);
    Part& part = parts_[place];
    if (part.keys.size() == 0 || !same_text(part.keys[part.latest_key], key)) {
        part.latest_key = part.keys.intern(key).number;
    }
    return {place, part.latest_key};
}

std::string Changes::key_of(const Part& part, uint32_t list) {
    if (part.naming == Naming::Key) {
        return std::string(part.keys[list]);
    }
    return part.naming == Naming::Number ? list_key(part.kind, static_cast<int32_t>(list))
                                         : list_key(part.kind);
}

// Encoding takes a tenth of the room, which is what lets a large import stay in memory. Changes to many lists
// are left longer, so that each list has several in a fragment.
void Changes::make_room(Part& part) {
    constexpr size_t kFirstRoom = 4;
    constexpr size_t kRoomForOneList = size_t{1} << 16;
    constexpr size_t kRoomForMany = size_t{1} << 20;
    if (part.size >= (part.naming == Naming::Kind ? kRoomForOneList : kRoomForMany)) {
        encode({&part, 1});
        return;
    }
    part.lists.resize(std::max(kFirstRoom, part.size * 4));
    part.changes.resize(part.lists.size());
}

void Changes::encode(std::span<Part> parts) {
    BlockWriter writer;
    for (Part& part : parts) {
        const size_t size = std::exchange(part.size, 0);
        arrange_by_list(std::span(part.lists).first(size), std::span(part.changes).first(size), spare_,
                        [&](uint32_t list, std::span<Entry> changes) {
                            const std::string key = key_of(part, list);
                            writer.add(key, settled(shape_of(key), changes));
                        });
    }
    for (Block& block : writer.finish()) {
        encoded_.add(std::move(block.bytes));
    }
}

Backlog Changes::take() {
    encode(parts_);
    return std::exchange(*this, {}).encoded_;
}

}  // namespace tagging
