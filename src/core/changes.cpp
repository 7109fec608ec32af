#include "core/changes.h"

#include <algorithm>
#include <numeric>

namespace tagging {
namespace {

// Encoding takes a tenth of the room, which is what lets a large import stay in memory.
constexpr size_t kMaxUnencodedChanges = size_t{4} << 20;

// Stable. Counts, if the keys are dense enough for that to be the quicker way.
template <typename Value, typename KeyOf>
void sort_by_small_key(std::vector<Value>& values, std::vector<Value>& spare, KeyOf key_of) {
    constexpr size_t kMaxKeysPerValue = 8;
    if (std::ranges::is_sorted(values, {}, key_of)) {
        return;
    }
    const uint64_t highest = key_of(std::ranges::max(values, {}, key_of));
    if (highest / kMaxKeysPerValue >= values.size()) {
        std::ranges::stable_sort(values, {}, key_of);
        return;
    }
    std::vector<uint32_t> starts(highest + 1);
    for (const Value& value : values) {
        ++starts[key_of(value)];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    spare.resize(values.size());
    for (const Value& value : values) {
        spare[starts[key_of(value)]++] = value;
    }
    std::ranges::copy(spare, values.begin());
}

uint64_t start_of(std::string_view key) {
    const size_t missing = sizeof(uint64_t) - std::min(key.size(), sizeof(uint64_t));
    return key.empty() ? 0 : big_endian_at<uint64_t>(key, 0) << (missing * 8);
}

}  // namespace

void Backlog::add(std::string block) {
    block_bytes_ += sizeof(std::string) + block.capacity();
    blocks_.push_back(std::move(block));
}

void Backlog::sort_new_blocks() {
    const auto sorted = static_cast<ptrdiff_t>(groups_.size());
    for (; sorted_blocks_ < blocks_.size(); ++sorted_blocks_) {
        GroupReader reader(blocks_[sorted_blocks_]);
        for (Group group; reader.next(group);) {
            groups_.push_back({start_of(group.list), group});
        }
    }
    const auto by_list = [](const Sortable& left, const Sortable& right) {
        if (left.key_start != right.key_start) {
            return left.key_start < right.key_start;
        }
        return left.group.list.size() > sizeof left.key_start && left.group.list < right.group.list;
    };
    // Stable, because changes mostly arrive in the order of their entries, which then need no sort.
    std::stable_sort(groups_.begin() + sorted, groups_.end(), by_list);
    std::inplace_merge(groups_.begin(), groups_.begin() + sorted, groups_.end(), by_list);
}

void Backlog::for_each_list(std::string_view prefix, const Visit& visit) {
    if (sorted_blocks_ < blocks_.size()) {
        sort_new_blocks();
    }
    auto next = std::partition_point(groups_.begin(), groups_.end(),
                                     [&](const Sortable& sortable) { return sortable.group.list < prefix; });
    std::vector<Entry> changes;
    while (next != groups_.end() && next->group.list.starts_with(prefix)) {
        const std::string_view list = next->group.list;
        changes.clear();
        for (; next != groups_.end() && next->group.list == list; ++next) {
            decode(next->group, changes);
        }
        settle(shape_of(list), changes);
        if (!changes.empty()) {
            visit(list, changes);
        }
    }
}

std::vector<Entry> Backlog::changes_to(std::string_view list) {
    std::vector<Entry> found;
    for_each_list(list, [&](std::string_view, std::vector<Entry>& changes) { found.swap(changes); });
    return found;
}

Changes::Part& Changes::part_for(ListKind kind, bool numbered) {
    for (Part& part : parts_) {
        if (part.kind == kind && part.numbered == numbered) {
            return part;
        }
    }
    constexpr size_t kUsualParts = 16;
    constexpr size_t kUsualChanges = 8;
    parts_.reserve(kUsualParts);
    parts_.push_back({kind, numbered, {}});
    parts_.back().changes.reserve(kUsualChanges);
    return parts_.back();
}

void Changes::add(Part& part, uint32_t list, Entry change) {
    part.changes.push_back({list, change});
    if (++unencoded_ == kMaxUnencodedChanges) {
        encode();
    }
}

void Changes::encode() {
    BlockWriter writer;
    std::vector<Change> spare;
    std::vector<Entry> entries;
    for (auto& [kind, numbered, changes] : parts_) {
        const Shape shape = shape_of(list_key(kind));
        if (shape == Shape::Counts) {
            sort_by_small_key(changes, spare,
                              [](const Change& change) { return static_cast<uint64_t>(change.entry.major); });
        }
        sort_by_small_key(changes, spare, [](const Change& change) { return change.list; });
        for (auto next = changes.begin(); next != changes.end(); entries.clear()) {
            const uint32_t list = next->list;
            for (; next != changes.end() && next->list == list; ++next) {
                entries.push_back(next->entry);
            }
            settle(shape, entries);
            writer.add(numbered ? list_key(kind, static_cast<int32_t>(list)) : keys_[list], entries);
        }
        changes.clear();
    }
    for (Block& block : writer.finish()) {
        encoded_.add(std::move(block.bytes));
    }
    keys_ = {};
    unencoded_ = 0;
}

Backlog Changes::take() {
    encode();
    return std::exchange(encoded_, {});
}

}  // namespace tagging
