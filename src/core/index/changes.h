// Changes to a posting index, on their way into its blocks.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/base/interner.h"
#include "core/index/block.h"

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
    [[nodiscard]] size_t bytes() const { return block_bytes_ + fragments_.capacity() * sizeof(Sortable); }

  private:
    struct Sortable {
        uint64_t key_start;  // decides most comparisons without a visit to the block
        Fragment fragment;
    };

    void sort_new_blocks();

    std::deque<std::string> blocks_;
    size_t block_bytes_ = 0;
    std::vector<Sortable> fragments_;
    size_t sorted_blocks_ = 0;
    int searches_ = 0;
};

// Collects changes. What is added and then taken away again leaves nothing.
class Changes {
  public:
    // Stands for a list's key until take(), and spares making and looking it up for each change.
    struct List {
        uint32_t part;
        uint32_t number;
    };

    List list(ListKind kind) { return {part_for(kind, Naming::Kind), 0}; }
    List list(ListKind kind, int32_t number) {
        return {part_for(kind, Naming::Number), static_cast<uint32_t>(number)};
    }
    List list(std::string_view key);

    [[gnu::always_inline]] void add(List list, Entry change) {
        Part& part = parts_[list.part];
        if (part.size == part.lists.size()) [[unlikely]] {
            make_room(part);
        }
        const size_t place = part.size++;
        part.lists[place] = list.number;
        part.changes[place].major = change.major;
        part.changes[place].minor = change.minor;
    }
    void add(ListKind kind, Entry change) { add(list(kind), change); }
    void add(ListKind kind, int32_t number, Entry change) { add(list(kind, number), change); }
    void add(std::string_view key, Entry change) { add(list(key), change); }

    // Leaves this empty.
    Backlog take();

  private:
    enum class Naming : uint8_t { Kind, Number, Key };

    // Appending, and sorting later, misses the processor's cache far less than a vector for each list.
    struct Part {
        ListKind kind;
        Naming naming;
        size_t size = 0;
        std::vector<uint32_t> lists = {};  // of each change
        std::vector<Entry> changes = {};
        Interner keys = {};
        uint32_t latest_key = 0;
    };

    uint32_t part_for(ListKind kind, Naming naming) {
        const uint8_t latest = latest_part_of_[static_cast<uint8_t>(kind)];
        return latest != 0 && parts_[latest - 1].naming == naming ? latest - 1 : find_part(kind, naming);
    }
    uint32_t find_part(ListKind kind, Naming naming);
    static std::string key_of(const Part& part, uint32_t list);
    void make_room(Part& part);
    void encode(std::span<Part> parts);

    std::vector<Part> parts_;
    std::array<uint8_t, 256> latest_part_of_ = {};  // by kind, from 1
    std::vector<Entry> spare_;
    Backlog encoded_;
};

}  // namespace tagging
