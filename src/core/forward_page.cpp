#include "core/forward_page.h"

#include <cstring>

namespace tagging {
namespace {

// In the page's 16-bit units.
template <typename Word>
constexpr size_t kWidth = sizeof(Word) / 2;

template <typename Word>
Word word_at(const uint16_t* words, size_t index) {
    Word word = 0;
    std::memcpy(&word, words + index * kWidth<Word>, sizeof word);
    return word;
}

template <typename Word>
void lay_out(std::span<const Entry> entries, size_t offsets, uint16_t* words) {
    const auto put = [&](size_t index, uint64_t value) {
        const auto word = static_cast<Word>(value);
        std::memcpy(words + index * kWidth<Word>, &word, sizeof word);
    };
    size_t next = 0;
    for (size_t slot = 0; slot < offsets; ++slot) {
        put(slot, offsets + next);
        for (; next < entries.size() && static_cast<size_t>(entries[next].major) % kForwardPageItems == slot;
             ++next) {
            put(offsets + next, entries[next].minor);
        }
    }
}

// Copying a fixed number of tags, and then keeping only the item's, spares a mispredicted branch an item.
template <typename Word>
TagId* gather_from(const uint16_t* __restrict words, std::span<const ItemNumber> items,
                   TagId* __restrict out) {
    for (const ItemNumber item : items) {
        const size_t slot = static_cast<size_t>(item) % kForwardPageItems;
        const size_t first = word_at<Word>(words, slot);
        const size_t count = word_at<Word>(words, slot + 1) - first;
        size_t copied = 0;
        do {
            using Narrow [[gnu::vector_size(sizeof(Word) * ForwardPage::kOverrun)]] = Word;
            using Tags [[gnu::vector_size(sizeof(TagId) * ForwardPage::kOverrun)]] = TagId;
            Narrow narrow;
            std::memcpy(&narrow, words + (first + copied) * kWidth<Word>, sizeof narrow);
            const Tags tags = __builtin_convertvector(narrow, Tags);
            std::memcpy(out + copied, &tags, sizeof tags);
            copied += ForwardPage::kOverrun;
        } while (copied < count);
        out += count;
    }
    return out;
}

}  // namespace

ForwardPage::ForwardPage(std::span<const Entry> entries) : tag_count_(entries.size()) {
    constexpr int64_t kMaxNarrow = std::numeric_limits<uint16_t>::max();
    wide_ = entries.size() + kOffsets > kMaxNarrow ||
            std::ranges::any_of(entries, [](const Entry& entry) { return entry.minor > kMaxNarrow; });
    words_ = std::make_unique<uint16_t[]>((kOffsets + tag_count_ + kOverrun) * (wide_ ? 2 : 1));
    (wide_ ? lay_out<uint32_t> : lay_out<uint16_t>)(entries, kOffsets, words_.get());
}

size_t ForwardPage::bytes() const {
    return at_hand() ? (kOffsets + tag_count_ + kOverrun) * (wide_ ? sizeof(uint32_t) : sizeof(uint16_t)) : 0;
}

TagId* ForwardPage::gather(std::span<const ItemNumber> items, TagId* out) const {
    return wide_ ? gather_from<uint32_t>(words_.get(), items, out)
                 : gather_from<uint16_t>(words_.get(), items, out);
}

}  // namespace tagging
