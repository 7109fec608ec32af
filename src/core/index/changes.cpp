#include "core/index/changes.h"

#include <algorithm>
#include <numeric>

#include "core/index/text_fragment.h"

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

Changes::Changes(size_t max_bytes, Sink sink) : sink_(std::move(sink)) {
    constexpr size_t kLargeParts = 8;
    constexpr size_t kFewest = size_t{1} << 12;
    constexpr size_t kMost = size_t{1} << 20;
    most_in_part_ = std::clamp(max_bytes / kLargeParts / (sizeof(Entry) + sizeof(uint32_t)), kFewest, kMost);
}

void Changes::add_text(ListKind kind, int32_t number, std::string_view text) {
    const List texts = list(kind, TextFragment::list_of(number));
    TextFragment::for_each_entry(number, text, [&](Entry entry) { add(texts, entry); });
}

uint32_t Changes::add_part(ListKind kind, Naming naming) {
    constexpr size_t kUsualParts = 16;
    parts_.reserve(kUsualParts);
    parts_.push_back({kind, naming});
    part_of_[static_cast<uint8_t>(kind)] = parts_.size();
    return parts_.size() - 1;
}

Changes::List Changes::list(std::string_view key) {
    const uint32_t place = part_for(kind_of(key), Naming::Key);
    Part& part = parts_[place];
    if (part.keys.size() >= most_in_part_ / 2) {
        encode({&part, 1});
        part.keys = {};
    }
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

// Changes to many lists are kept longer, so that each list has several in a fragment.
void Changes::make_room(Part& part) {
    constexpr size_t kFirstRoom = 4;
    const size_t most = part.naming == Naming::Kind ? most_in_part_ / 4 : most_in_part_;
    if (part.size >= most) {
        encode({&part, 1});
        return;
    }
    part.lists.resize(std::clamp(part.size * 4, kFirstRoom, most));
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
        sink_(std::move(block.bytes));
    }
}

}  // namespace tagging
