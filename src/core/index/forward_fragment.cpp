#include "core/index/forward_fragment.h"

namespace tagging {
namespace {

// Each item takes two bytes, with tags or without. Past this many without, a new fragment is smaller.
constexpr int64_t kMaxGap = 16;

void put_word(ByteWriter& out, uint64_t value, size_t width) {
    for (size_t byte = 0; byte < width; ++byte, value >>= 8) {
        out.push_back(static_cast<char>(value));
    }
}

}  // namespace

ForwardFragment::ForwardFragment(std::string_view encoded) {
    constexpr uint64_t kMaxItem = std::numeric_limits<ItemNumber>::max();
    ByteReader reader(encoded, fail_on_corrupt_index);
    const uint64_t first = reader.varint();
    const uint64_t items = reader.varint();
    const uint8_t width = reader.byte();
    reader.require(first < kMaxItem && items > 0 && items <= kMaxItem - first &&
                   (width == sizeof(NarrowTag) || width == sizeof(WideTag)));
    first_item_ = static_cast<ItemNumber>(first);
    last_item_ = static_cast<ItemNumber>(first + items - 1);
    wide_ = width == sizeof(WideTag);
    starts_ = reader.bytes((items + 1) * sizeof(Start)).data();
    tag_count_ = word_at<Start>(starts_, items);
    const std::string_view tags = reader.rest();
    reader.require(tag_count_ > 0 && tag_count_ <= kMaxTags && tags.size() == size_t{tag_count_} * width &&
                   word_at<Start>(starts_, 0) == 0);
    tags_ = tags.data();
    bytes_per_item_ = static_cast<uint32_t>(tags.size()) * kBytesPerItemUnit / static_cast<uint32_t>(items);
}

size_t ForwardFragment::encode(std::span<const Entry> entries, size_t room, std::string& out) {
    const int64_t first = entries.front().major;
    size_t count = 0;
    size_t items = 0;
    size_t width = sizeof(NarrowTag);
    const auto bytes = [&] { return (items + 1) * sizeof(Start) + count * width; };
    do {
        items = entries[count].major - first + 1;
        width = entries[count].minor > std::numeric_limits<NarrowTag>::max() ? sizeof(WideTag) : width;
    } while (++count < std::min(entries.size(), kMaxTags) && bytes() < room &&
             entries[count].major - entries[count - 1].major <= kMaxGap);

    append_at_most(out, 2 * kMaxVarintBytes + bytes(), [&](ByteWriter& into) {
        put_varint(into, first);
        put_varint(into, items);
        into.push_back(static_cast<char>(width));
        int64_t item = first;
        for (size_t before = 0; before < count; ++before) {
            for (; item <= entries[before].major; ++item) {
                put_word(into, before, sizeof(Start));
            }
        }
        put_word(into, count, sizeof(Start));
        for (const Entry& entry : entries.first(count)) {
            put_word(into, entry.minor, width);
        }
    });
    return count;
}

void ForwardFragment::decode(std::vector<Entry>& entries) const {
    for (ItemNumber item = first_item_; item <= last_item_; ++item) {
        decode(item, entries);
    }
}

void ForwardFragment::decode(ItemNumber item, std::vector<Entry>& entries) const {
    if (item < first_item_ || item > last_item_) {
        return;
    }
    const auto [first, end] = range_of(item);
    for (size_t index = first; index < end; ++index) {
        const int64_t tag = tag_at(index);
        if (tag > std::numeric_limits<TagId>::max() || (index > first && tag <= entries.back().minor)) {
            fail_on_corrupt_index();
        }
        entries.emplace_back() = {item, tag};
    }
}

TagId* ForwardFragment::gather_singly(size_t first, size_t end, TagId* out) const {
    for (size_t index = first; index < end; ++index) {
        *out++ = static_cast<TagId>(tag_at(index));
    }
    return out;
}

}  // namespace tagging
