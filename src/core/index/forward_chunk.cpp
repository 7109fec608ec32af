#include "core/index/forward_chunk.h"

#include "core/index/block.h"

namespace tagging {

void ForwardChunk::fill(std::string_view fragments, std::vector<Entry> changes) {
    constexpr size_t kMaxLaterChanges = 1024;
    size_ = fragments.size();
    bytes_ = std::make_unique_for_overwrite<char[]>(size_);
    fragments.copy(bytes_.get(), size_);
    fragments_.clear();
    first_reaching_.clear();
    for (ByteReader reader({bytes_.get(), size_}, fail_on_corrupt_index); !reader.done();) {
        const size_t steps =
            fragments_.emplace_back(reader.text()).last_item() % kChunkItems / kItemsPerStep + 1;
        first_reaching_.resize(std::max(first_reaching_.size(), steps), fragments_.size() - 1);
    }
    fragments_.shrink_to_fit();
    changes_ = std::move(changes);
    max_changes_ = changes_.size() + kMaxLaterChanges;
}

void ForwardChunk::apply(std::span<const Entry> changes) {
    if (!at_hand()) {
        return;
    }
    apply_changes(Shape::Carried, changes_, changes);
    if (changes_.size() > max_changes_) {
        *this = {};
    }
}

}  // namespace tagging
