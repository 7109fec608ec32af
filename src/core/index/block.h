// Posting blocks: about a kilobyte of consecutive entries, from one list or from many short ones.
//
// A block is a format byte and then fragments. A fragment is a list's key and some of its entries, as
// differences in varints or as a ForwardFragment. Log entries have the same format.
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

    bool next(Fragment& fragment) {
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

// Sorts entries and changes into the list that they add up to.
void settle(Shape shape, std::vector<Entry>& entries);

// The same in place. Returns the start of `entries` that holds the list.
std::span<Entry> settled(Shape shape, std::span<Entry> entries);

// The same for a settled list and settled changes, in linear time.
void apply_changes(Shape shape, std::vector<Entry>& entries, std::span<const Entry> changes);

// Where an entry lies among all of a tenant's entries, as bytes that sort in that order.
std::string position_of(std::string_view list, Entry entry);

// The major of a position in that list.
int64_t major_in(std::string_view position, std::string_view list);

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
