#include "core/changes.h"

#include <algorithm>

namespace tagging {
namespace {

// Encoding takes an eighth of the room, which is what lets a large import stay in memory.
constexpr size_t kMaxUnencodedChanges = size_t{4} << 20;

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

void Changes::add(const std::string& list, Entry change) {
    lists_[list].push_back(change);
    if (++unencoded_ == kMaxUnencodedChanges) {
        encode();
    }
}

void Changes::encode() {
    BlockWriter writer;
    for (auto& [list, changes] : lists_) {
        settle(shape_of(list), changes);
        writer.add(list, changes);
    }
    for (Block& block : writer.finish()) {
        encoded_.add(std::move(block.bytes));
    }
    lists_.clear();
    unencoded_ = 0;
}

Backlog Changes::take() {
    encode();
    return std::exchange(encoded_, {});
}

}  // namespace tagging
