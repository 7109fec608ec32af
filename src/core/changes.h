// Changes to a posting index, on their way into its blocks.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include <vector>

#include "core/block.h"
#include "core/interner.h"

namespace tagging {

// Encoded changes in any order, read back a list at a time.
class Backlog {
  public:
    // Takes a list's key and its settled changes, which it may consume. They are never empty.
    using Visit = std::function<void(std::string_view list, std::vector<Entry>& changes)>;

    void add(std::string block);

    // Visits the lists whose keys start with a prefix, in order.
    void for_each_list(std::string_view prefix, const Visit& visit);

    std::vector<Entry> changes_to(std::string_view list);

    [[nodiscard]] const std::deque<std::string>& blocks() const { return blocks_; }
    [[nodiscard]] size_t bytes() const { return block_bytes_ + groups_.capacity() * sizeof(Sortable); }

  private:
    struct Sortable {
        uint64_t key_start;  // decides most comparisons without a visit to the block
        Group group;
    };

    void sort_new_blocks();

    std::deque<std::string> blocks_;
    size_t block_bytes_ = 0;
    std::vector<Sortable> groups_;
    size_t sorted_blocks_ = 0;
};

// Collects changes. What is added and then taken away again leaves nothing.
class Changes {
  public:
    void add(std::string_view list, Entry change) {
        add(part_for(kind_of(list), false), keys_.intern(list).number, change);
    }

    // The same for list_key(kind, number), without making or looking up the key.
    void add(ListKind kind, int32_t number, Entry change) { add(part_for(kind, true), number, change); }

    // Leaves this empty.
    Backlog take();

  private:
    struct Change {
        uint32_t list;
        Entry entry;
    };

    // Appending, and sorting later, misses the processor's cache far less than a vector for each list.
    struct Part {
        ListKind kind;
        bool numbered;  // else `list` is a number in keys_
        std::vector<Change> changes;
    };

    Part& part_for(ListKind kind, bool numbered);
    void add(Part& part, uint32_t list, Entry change);
    void encode();

    std::vector<Part> parts_;
    Interner keys_;
    size_t unencoded_ = 0;
    Backlog encoded_;
};

}  // namespace tagging
