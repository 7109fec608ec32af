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
    for (const TagId tag : stream) {
        const uint32_t start = start_of(tag, find);
        const TagId* ancestors = &pool_[start + 1];
        const auto count = static_cast<size_t>(pool_[start]);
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
        *end = tag;
        end += static_cast<int>(nodes[tag].last_item != item) & static_cast<int>(tag != kNextItem);
        nodes[tag].last_item = item;
    }
    item_ = item;
    return {stream.data(), end};
}

}  // namespace tagging
