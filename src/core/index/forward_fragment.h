// The tags on a stretch of consecutive items, which facets read in place, without decoding them.
//
// The bytes are: the first item and the number of items, as varints; the width of a tag, 2 or 4; for each
// item, and once more, how many tags come before it, in 2 bytes; and the tags. All are little-endian.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

// A view. Whatever the bytes are, it reads only within them, or throws XX001.
class ForwardFragment {
  public:
    explicit ForwardFragment(std::string_view encoded);

    // Encodes the first of some sorted (item, tag) entries, and more until `room` is used up or a wide gap
    // comes. Returns how many.
    static size_t encode(std::span<const Entry> entries, size_t room, std::string& out);

    void decode(std::vector<Entry>& entries) const;
    void decode(ItemNumber item, std::vector<Entry>& entries) const;

    // The fragments before and after it may hold more tags of these two.
    [[nodiscard]] ItemNumber first_item() const { return first_item_; }
    [[nodiscard]] ItemNumber last_item() const { return last_item_; }

    [[nodiscard]] bool is_wide() const { return wide_; }

    // What gather() may write past the tags that it returns, and the most that it writes in all.
    static constexpr size_t kOverrun = 8;
    static constexpr size_t kMaxTags = 8192;

    // Writes the tags of an item in this fragment, and returns the end of them. Copying a fixed
    // number, and keeping only the item's, spares a mispredicted branch.
    [[gnu::always_inline]] TagId* gather(ItemNumber item, TagId* out) const {
        const auto [first, end] = range_of(item);
        if (std::endian::native != std::endian::little || end - first > kOverrun ||
            first + kOverrun > tag_count_) [[unlikely]] {
            return gather_singly(first, end, out);
        }
        if (wide_) {
            std::memcpy(out, tags_ + first * sizeof(WideTag), kOverrun * sizeof(WideTag));
        } else {
            using Narrow [[gnu::vector_size(sizeof(NarrowTag) * kOverrun)]] = NarrowTag;
            using Tags [[gnu::vector_size(sizeof(TagId) * kOverrun)]] = TagId;
            Narrow narrow;
            std::memcpy(&narrow, tags_ + first * sizeof(NarrowTag), sizeof narrow);
            const Tags tags = __builtin_convertvector(narrow, Tags);
            std::memcpy(out, &tags, sizeof tags);
        }
        return out + (end - first);
    }

    // Starts to bring an item's tags into the processor's cache.
    [[gnu::always_inline]] void prefetch(ItemNumber item) const {
        const auto slot = static_cast<uint32_t>(std::clamp(item, first_item_, last_item_) - first_item_);
        __builtin_prefetch(starts_ + slot * sizeof(Start));
        __builtin_prefetch(tags_ + size_t{slot} * bytes_per_item_ / kBytesPerItemUnit);
    }

  private:
    using Start = uint16_t;
    using NarrowTag = uint16_t;
    using WideTag = uint32_t;
    static constexpr uint32_t kBytesPerItemUnit = 256;

    template <typename Word>
    static Word word_at(const char* words, size_t index) {
        std::array<char, sizeof(Word)> bytes;
        std::memcpy(bytes.data(), words + index * sizeof(Word), sizeof(Word));
        if constexpr (std::endian::native == std::endian::big) {
            std::ranges::reverse(bytes);
        }
        return std::bit_cast<Word>(bytes);
    }

    // Where an item's tags are among all.
    [[nodiscard]] std::pair<size_t, size_t> range_of(ItemNumber item) const {
        const auto slot = static_cast<size_t>(item - first_item_);
        const size_t first = word_at<Start>(starts_, slot);
        const size_t end = word_at<Start>(starts_, slot + 1);
        if (first > end || end > tag_count_) [[unlikely]] {
            fail_on_corrupt_index();
        }
        return {first, end};
    }

    [[nodiscard]] int64_t tag_at(size_t index) const {
        return wide_ ? word_at<WideTag>(tags_, index) : word_at<NarrowTag>(tags_, index);
    }

    TagId* gather_singly(size_t first, size_t end, TagId* out) const;

    const char* starts_;
    const char* tags_;
    ItemNumber first_item_;
    ItemNumber last_item_;
    uint32_t bytes_per_item_;  // on average, in 256ths
    Start tag_count_;
    bool wide_;
};

}  // namespace tagging
