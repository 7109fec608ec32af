#include "core/index/text_fragment.h"

#include <algorithm>

namespace tagging {
namespace {

// A number with no text takes a byte. Past this many, a new fragment is smaller.
constexpr int64_t kMaxNumbersWithoutText = 32;

constexpr size_t kMaxTextBytes = sizeof(uint64_t) << TextFragment::kWordBits;

int64_t number_of(Entry entry) {
    return entry.major >> TextFragment::kWordBits;
}

void drop_final_nuls(std::string& text, size_t from = 0) {
    while (text.size() > from && text.back() == '\0') {
        text.pop_back();
    }
}

// Appends the text with which the entries start, and removes its entries.
void take_text(std::span<const Entry>& entries, std::string& out) {
    const size_t start = out.size();
    const int64_t number = number_of(entries.front());
    for (; !entries.empty() && number_of(entries.front()) == number; entries = entries.subspan(1)) {
        const auto word = static_cast<size_t>(entries.front().major - (number << TextFragment::kWordBits));
        out.resize(start + word * sizeof(uint64_t));
        put_big_endian(out, static_cast<uint64_t>(entries.front().minor));
    }
    drop_final_nuls(out, start);
}

// Of some texts, how many bytes they all start with, and how many they take if that start is stored once.
class SharedStart {
  public:
    void add(std::string_view text, std::string_view first) {
        size_ = std::ranges::mismatch(text.substr(0, size_), first).in2 - first.begin();
        whole_bytes_ += text.size();
        ++texts_;
    }

    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] size_t stored_bytes() const { return whole_bytes_ - size_ * (texts_ - 1) + texts_; }

  private:
    size_t size_ = SIZE_MAX;
    size_t whole_bytes_ = 0;
    size_t texts_ = 0;
};

}  // namespace

TextFragment::TextFragment(std::string_view encoded) {
    constexpr uint64_t kMaxNumber = std::numeric_limits<int32_t>::max();
    ByteReader reader(encoded, fail_on_corrupt_index);
    const uint64_t first = reader.varint();
    const uint64_t count = reader.varint();
    reader.require(first < kMaxNumber && count > 0 && count <= kMaxNumber - first);
    first_ = static_cast<int32_t>(first);
    count_ = static_cast<int32_t>(count);
    start_of_heads_ = reader.text();
    start_of_tails_ = reader.text();
    tails_ = reader.text();
    texts_ = reader.rest();
    ByteReader tails(tails_, fail_on_corrupt_index);
    tails.text();
    has_one_tail_ = tails.done();
}

size_t TextFragment::encode(std::span<const Entry> entries, size_t room, std::string& out) {
    struct Text {
        int64_t number;
        size_t head_start;
        size_t head_size;
        size_t tail;
    };
    std::vector<Text> texts;
    std::string heads;
    std::vector<std::string> tails;
    SharedStart of_heads;
    SharedStart of_tails;
    std::span<const Entry> rest = entries;
    do {
        const int64_t number = number_of(rest.front());
        const size_t start = heads.size();
        take_text(rest, heads);
        const std::string_view text = std::string_view(heads).substr(start);
        const std::string_view head = text.substr(0, text.find('\0'));
        const std::string_view tail = text.substr(head.size());
        const auto known =
            std::ranges::find_if(tails, [&](const std::string& one) { return same_text(one, tail); });
        texts.push_back({number, start, head.size(), static_cast<size_t>(known - tails.begin())});
        if (known == tails.end()) {
            tails.emplace_back(tail);
            of_tails.add(tail, tails.front());
        }
        of_heads.add(head, heads);
        heads.resize(start + head.size());
    } while (!rest.empty() && of_heads.stored_bytes() + of_tails.stored_bytes() + texts.size() < room &&
             number_of(rest.front()) - texts.back().number <= kMaxNumbersWithoutText);

    put_varint(out, texts.front().number);
    put_varint(out, texts.back().number - texts.front().number + 1);
    const size_t shared = of_heads.size();
    put_text(out, std::string_view(heads).substr(0, shared));
    put_text(out, std::string_view(tails.front()).substr(0, of_tails.size()));
    std::string all_tails;
    for (const std::string_view tail : tails) {
        put_text(all_tails, tail.substr(of_tails.size()));
    }
    put_text(out, all_tails);
    int64_t next = texts.front().number;
    for (const Text& text : texts) {
        out.append(text.number - std::exchange(next, text.number + 1), '\0');
        put_varint(out, text.head_size - shared + 1);
        out.append(heads, text.head_start + shared, text.head_size - shared);
        if (tails.size() > 1) {
            put_varint(out, text.tail);
        }
    }
    return entries.size() - rest.size();
}

bool TextFragment::read_next(ByteReader& reader, std::string_view& rest_of_head, uint64_t& tail) const {
    const uint64_t size = reader.varint();
    if (size != 0) {
        rest_of_head = reader.bytes(size - 1);
        tail = has_one_tail_ ? 0 : reader.varint();
    }
    return size != 0;
}

// Neighbours are mostly of one length. Counting on that, the processor need not wait for each length in turn.
void TextFragment::skip(ByteReader& reader, int32_t numbers) const {
    constexpr uint8_t kLongVarint = 0x80;
    std::string_view rest_of_head;
    uint64_t tail = 0;
    while (numbers > 0) {
        const std::string_view bytes = ByteReader(reader).rest();
        read_next(reader, rest_of_head, tail);
        --numbers;
        const size_t stride = bytes.size() - ByteReader(reader).rest().size();
        if (static_cast<uint8_t>(bytes.front()) >= kLongVarint ||
            stride > static_cast<size_t>(bytes.front()) + 1) {
            continue;
        }
        size_t end = stride;
        for (; numbers > 0 && end + stride <= bytes.size() && bytes[end] == bytes.front() &&
               (has_one_tail_ || static_cast<uint8_t>(bytes[end + stride - 1]) < kLongVarint);
             --numbers) {
            end += stride;
        }
        reader.bytes(end - stride);
    }
}

void TextFragment::append(std::string_view rest_of_head, uint64_t tail, std::string& text) const {
    const bool goes_on = tail >= next_tail_;
    ByteReader reader(goes_on ? unread_tails_ : tails_, fail_on_corrupt_index);
    for (uint64_t skipped = goes_on ? next_tail_ : 0; skipped < tail; ++skipped) {
        reader.text();
    }
    text.append(start_of_heads_).append(rest_of_head).append(start_of_tails_).append(reader.text());
    next_tail_ = tail + 1;
    unread_tails_ = reader.rest();
}

void TextFragment::decode(std::vector<Entry>& entries) const {
    const size_t before = entries.size();
    ByteReader reader(texts_, fail_on_corrupt_index);
    std::string text;
    std::string_view rest_of_head;
    uint64_t tail = 0;
    for (int32_t number = first_; covers(number); ++number) {
        if (read_next(reader, rest_of_head, tail)) {
            text.clear();
            append(rest_of_head, tail, text);
            reader.require(text.size() <= kMaxTextBytes);
            for_each_entry(number, text, [&](Entry entry) { entries.push_back(entry); });
        }
    }
    reader.require(reader.done() && entries.size() > before);
}

[[gnu::flatten]] void TextFragment::apply_to(int32_t number, std::string& text) const {
    const bool goes_on = number >= next_;
    ByteReader reader(goes_on ? unread_ : texts_, fail_on_corrupt_index);
    std::string_view rest_of_head;
    uint64_t tail = 0;
    skip(reader, number - (goes_on ? next_ : first_));
    const bool has_text = read_next(reader, rest_of_head, tail);
    next_ = number + 1;
    unread_ = reader.rest();
    if (!has_text) {
        return;
    }
    const size_t old_size = text.size();
    append(rest_of_head, tail, text);
    if (old_size > 0) {
        std::string other = text.substr(old_size);
        text.resize(old_size);
        text.resize(std::max(old_size, other.size()));
        std::transform(other.begin(), other.end(), text.begin(), text.begin(), std::bit_xor());
        drop_final_nuls(text);
    }
}

}  // namespace tagging
