// Posting blocks: about a kilobyte of consecutive entries, from one list or from many short ones.
//
// A block is a format byte and then fragments. A fragment is a list's key and some of its entries, as
// differences in varints, as a ForwardFragment or as a TextFragment. Log entries have the same format.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index/lists.h"

namespace tagging {

struct Fragment {
    std::string_view list;
    std::string_view encoded;
};

// The fragments of a block, in order, one at a time.
class FragmentReader {
  public:
    explicit FragmentReader(std::string_view block);

    [[gnu::always_inline, gnu::flatten]] bool next(Fragment& fragment) {
        if (reader_.done()) {
            return false;
        }
        fragment = {reader_.text(), reader_.text()};
        reader_.require(!fragment.list.empty() && !fragment.encoded.empty());
        return true;
    }

  private:
    ByteReader reader_;
};

// Appends a fragment's entries, which come sorted.
void decode(const Fragment& fragment, std::vector<Entry>& entries);

// The same for a list of the shape Numbers.
void decode(const Fragment& fragment, std::vector<int32_t>& numbers);

// Adds the counts of a fragment of the shape Counts to sums by major. Returns how many there were.
size_t add_counts(const Fragment& fragment, std::vector<int32_t>& sums);

// No entry of the fragment has a lower major.
int64_t first_major_of(const Fragment& fragment);

// Sorts entries and changes into the list that they add up to.
void settle(Shape shape, std::vector<Entry>& entries);

// The same in place. Returns the start of `entries` that holds the list.
std::span<Entry> settled(Shape shape, std::span<Entry> entries);

// The same for a settled list and settled changes, in linear time.
void apply_changes(Shape shape, std::vector<Entry>& entries, std::span<const Entry> changes);

// The same for a sorted list of numbers, and flips in any order.
void flip_numbers(std::vector<int32_t>& numbers, std::vector<int32_t>& flips);

// An entry's position among all of a tenant's entries, as bytes that sort in that order.
std::string position_of(std::string_view list, Entry entry);

// The item of a position in a list of the shape Carried.
int64_t item_in(std::string_view position, std::string_view list);

inline std::string position_after(std::string_view position) {
    std::string next(position);
    next.push_back('\0');
    return next;
}

// Sorts after every position.
inline constexpr std::string_view kLastPosition = "\xff";

struct Block {
    std::string bytes;
    std::string bound;  // at or after its last entry, and before the next block's first
};

// Cuts entries, given in order, into blocks.
class BlockWriter {
  public:
    void add(std::string_view list, std::span<const Entry> entries);

    // Copies a fragment without decoding it.
    void add(const Fragment& fragment);

    [[nodiscard]] size_t full_blocks() const { return blocks_.size(); }

    // True if what it has been given would fill less than that share of a block.
    [[nodiscard]] bool fills_less_than(double share) const;

    // The last block's bound is kLastPosition.
    std::vector<Block> finish();

  private:
    void append(const Fragment& fragment);
    void cut(std::string bound);

    std::vector<Block> blocks_;
    std::string open_;
    std::string encoded_;
    std::string last_list_;
};

}  // namespace tagging
