// The texts of some consecutive numbers, such as the keys of items, which are read without decoding the rest.
//
// A text is a head, up to its first NUL, and a tail. Heads share a start, and tails do so too and mostly
// repeat. So the bytes are: the first number and how many there are; the two shared starts; the rest of each
// distinct tail; and for each number, the rest of its head and which tail it has. A text cannot end in a NUL.
#pragma once

#include <span>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

// A view. Whatever the bytes are, it reads only within them, or throws XX001.
class TextFragment {
  public:
    // An entry's major is the text's number, followed by this many bits that say which eight bytes it holds.
    static constexpr int kWordBits = 11;

    // The texts are spread over many lists, so that a reader of one need not look at changes to the rest.
    static int32_t list_of(int32_t number) { return number >> kListBits; }

    // Visits the entries that stand for a text.
    static void for_each_entry(int32_t number, std::string_view text, auto visit) {
        for (int64_t major = int64_t{number} << kWordBits; !text.empty(); ++major) {
            if (const uint64_t word = sortable_start_of(text); word != 0) {
                visit(Entry{major, static_cast<int64_t>(word)});
            }
            text.remove_prefix(std::min(text.size(), sizeof(uint64_t)));
        }
    }

    explicit TextFragment(std::string_view encoded);

    // Encodes the first text of some sorted entries, and more until `room` is used up or a wide gap comes.
    // Returns how many entries that was.
    static size_t encode(std::span<const Entry> entries, size_t room, std::string& out);

    void decode(std::vector<Entry>& entries) const;

    [[nodiscard]] int32_t first_number() const { return first_; }
    [[nodiscard]] bool covers(int32_t number) const { return number >= first_ && number - first_ < count_; }

    // Flips the bits of `text` that are set in the text of a number that is covered.
    void apply_to(int32_t number, std::string& text) const;

  private:
    static constexpr int kListBits = 8;

    // Returns false for a number that has no text.
    bool read_next(ByteReader& reader, std::string_view& rest_of_head, uint64_t& tail) const;
    void skip(ByteReader& reader, int32_t numbers) const;
    void append(std::string_view rest_of_head, uint64_t tail, std::string& text) const;

    int32_t first_ = 0;
    int32_t count_ = 0;
    bool has_one_tail_ = false;
    std::string_view start_of_heads_;
    std::string_view start_of_tails_;
    std::string_view tails_;
    std::string_view texts_;

    // Where the last look-up ended. One of a higher number goes on from there.
    mutable int32_t next_ = std::numeric_limits<int32_t>::max();
    mutable std::string_view unread_;
    mutable uint64_t next_tail_ = std::numeric_limits<uint64_t>::max();
    mutable std::string_view unread_tails_;
};

}  // namespace tagging
