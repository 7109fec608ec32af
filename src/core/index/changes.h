// Changes to a posting index, on their way into its blocks.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/base/interner.h"
#include "core/index/block.h"

namespace tagging {

// Collects changes, and hands them on as blocks. What is added and soon taken away again leaves nothing.
class Changes {
  public:
    using Sink = std::function<void(std::string block)>;

    Changes(size_t max_bytes, Sink sink);

    // Stands for a list's key until the next of its kind is made, and spares making and looking it up for
    // each change.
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

    void add_text(ListKind kind, int32_t number, std::string_view text);

    // Hands on all that is left.
    void flush() { encode(parts_); }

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

    // Each kind of list is always named in the same way.
    uint32_t part_for(ListKind kind, Naming naming) {
        const uint8_t part = part_of_[static_cast<uint8_t>(kind)];
        return part != 0 ? part - 1 : add_part(kind, naming);
    }
    uint32_t add_part(ListKind kind, Naming naming);
    static std::string key_of(const Part& part, uint32_t list);
    void make_room(Part& part);
    void encode(std::span<Part> parts);

    size_t most_in_part_;
    Sink sink_;
    std::vector<Part> parts_;
    std::array<uint8_t, 256> part_of_ = {};  // by kind, from 1
    std::vector<Entry> spare_;
};

}  // namespace tagging
