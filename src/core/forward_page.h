// The tags of a page of consecutive items, which lets facets count without visiting the items' rows.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "core/chunk.h"

namespace tagging {

class ForwardPage {
  public:
    ForwardPage() = default;  // one that is not at hand

    // From the sorted (item, tag) entries of one page.
    explicit ForwardPage(std::span<const Entry> entries);

    [[nodiscard]] bool at_hand() const { return words_ != nullptr; }
    [[nodiscard]] size_t tag_count() const { return tag_count_; }
    [[nodiscard]] size_t bytes() const;

    // What gather() may write past the tags that it returns.
    static constexpr size_t kOverrun = 8;

    // Writes the tags of these items, which lie in this page, and returns the end of them.
    TagId* gather(std::span<const ItemNumber> items, TagId* out) const;

    // Starts to bring an item's tags into the processor's cache.
    [[gnu::always_inline]] void prefetch(ItemNumber item) const {
        if (const size_t slot = item % kForwardPageItems; !wide_) {
            __builtin_prefetch(words_.get() + slot);
            __builtin_prefetch(words_.get() + kOffsets + slot * tag_count_ / kForwardPageItems);
        }
    }

  private:
    static constexpr size_t kOffsets = kForwardPageItems + 1;

    // First where each item's tags start, then the tags. In a wide page each takes two words.
    std::unique_ptr<uint16_t[]> words_;
    uint32_t tag_count_ = 0;
    bool wide_ = false;
};

// The pages of one chunk.
class ForwardChunk {
  public:
    static constexpr int kPages = kChunkItems / kForwardPageItems;

    [[nodiscard]] const ForwardPage& page(int32_t number) const { return pages_[number % kPages]; }

    void set_page(int32_t number, ForwardPage page) {
        page_bytes_ += page.bytes() - pages_[number % kPages].bytes();
        pages_[number % kPages] = std::move(page);
    }

    [[nodiscard]] size_t bytes() const { return page_bytes_; }

  private:
    std::array<ForwardPage, kPages> pages_;
    size_t page_bytes_ = 0;
};

}  // namespace tagging
