#include "core/index/ancestor_table.h"

#include <algorithm>
#include <cstring>

namespace tagging {

[[gnu::noinline]] uint32_t AncestorTable::learn(TagId tag, const Find& find) {
    constexpr size_t kMaxPooled = size_t{4} << 20;
    if (tag < 0) {
        fail_on_corrupt_index();
    }
    if (pool_.empty() || pool_.size() > kMaxPooled) {
        pool_.assign(kNone + 1 + kUsualAncestors, 0);
        std::ranges::for_each(nodes_, [](Node& node) { node.start = kUnknown; });
    }
    const std::vector<TagId> ancestors = tag != kNextItem ? find(tag) : std::vector<TagId>();
    const TagId highest = ancestors.empty() ? tag : std::max(tag, std::ranges::max(ancestors));
    nodes_.resize(std::max(nodes_.size(), static_cast<size_t>(highest) + 1));
    if (ancestors.empty()) {
        return nodes_[tag].start = kNone;
    }
    const size_t start = pool_.size() - kUsualAncestors;
    pool_.resize(pool_.size() + 1 + ancestors.size());
    pool_[start] = static_cast<TagId>(ancestors.size());
    std::ranges::copy(ancestors, &pool_[start + 1]);
    return nodes_[tag].start = static_cast<uint32_t>(start);
}

std::span<const TagId> AncestorTable::of(TagId tag, const Find& find) {
    const uint32_t start = start_of(tag, find);
    return {&pool_[start + 1], static_cast<size_t>(pool_[start])};
}

std::span<const TagId> AncestorTable::expand(std::span<const TagId> stream, const Find& find,
                                             std::vector<TagId>& buffer) {
    const size_t usual_room = stream.size() * (1 + kUsualAncestors);
    buffer.resize(std::max(buffer.size(), usual_room));
    TagId* end = buffer.data();
    // Copies, since the compiler must assume that each store could change the vectors.
    std::span<const Node> nodes = nodes_;
    const TagId* pool = pool_.data();
    for (const TagId tag : stream) {
        if (static_cast<size_t>(tag) >= nodes.size() || nodes[tag].start == kUnknown) [[unlikely]] {
            learn(tag, find);
            nodes = nodes_;
            pool = pool_.data();
        }
        const uint32_t start = nodes[tag].start;
        const TagId* ancestors = pool + start + 1;
        const auto count = static_cast<size_t>(pool[start]);
        *end++ = tag;
        if (count <= kUsualAncestors) [[likely]] {
            std::memcpy(end, ancestors, kUsualAncestors * sizeof(TagId));
        } else {
            const auto used = static_cast<size_t>(end - buffer.data());
            buffer.resize(std::max(buffer.size(), used + count + usual_room));
            end = &buffer[used];
            std::copy_n(ancestors, count, end);
        }
        end += count;
    }
    return without_repeats({buffer.data(), end});
}

// The tags that have both are picked out first, with no branch that could be mispredicted.
void AncestorTable::add_to_ancestors(std::span<const int32_t> counts, const Find& find,
                                     std::vector<int32_t>& sums) {
    nodes_.resize(std::max(nodes_.size(), counts.size()));
    std::vector<TagId> picked(counts.size() + 1);
    size_t size = 0;
    for (size_t tag = 0; tag < counts.size(); ++tag) {
        picked[size] = static_cast<TagId>(tag);
        size += static_cast<size_t>(counts[tag] != 0) & static_cast<size_t>(nodes_[tag].start != kNone);
    }
    for (const TagId tag : std::span(picked).first(size)) {
        const std::span<const TagId> ancestors = of(tag, find);
        sums.resize(std::max(sums.size(), nodes_.size()));
        for (const TagId ancestor : ancestors) {
            sums[ancestor] += counts[tag];
        }
    }
}

std::span<const TagId> AncestorTable::without_repeats(std::span<TagId> stream) {
    // Before the numbers of items come round again, the present one becomes 1 and all others 0.
    if (item_ > UINT32_MAX / 2) {
        std::ranges::for_each(nodes_, [&](Node& node) { node.last_item = node.last_item == item_ ? 1 : 0; });
        item_ = 1;
    }
    uint32_t item = item_;
    Node* nodes = nodes_.data();
    TagId* end = stream.data();
    for (const TagId tag : stream) {
        item += static_cast<uint32_t>(tag == kNextItem);
        // Repeats are few. With a branch, the next store need not wait for this load.
        if (nodes[tag].last_item == item) [[unlikely]] {
            continue;
        }
        nodes[tag].last_item = item;
        *end = tag;
        end += static_cast<int>(tag != kNextItem);
    }
    item_ = item;
    return {stream.data(), end};
}

}  // namespace tagging
