// The changes that a tenant's blocks still lack, kept as they were logged and found by list.
#pragma once

#include <map>

#include "core/index/block.h"

namespace tagging {

class RecentChanges {
  public:
    // Returns the highest item that the block creates or deletes, or 0.
    ItemNumber add(std::string_view block);

    // Visits, in no order, the fragments of a list. For a kind that is found by prefix, it visits those of
    // all the lists whose keys start so.
    void for_each_fragment(std::string_view list, auto visit) const {
        if ((kinds_ & bit_for(kind_of(list))) == 0) {
            return;
        }
        if (is_found_by_prefix(kind_of(list))) {
            for (const size_t start : starting_with(list)) {
                visit(fragment_at(start));
            }
            return;
        }
        for_each_linked(list, 0, visit);
    }

    // Starts to load a short log into the processor's cache.
    void prefetch() const;

    [[nodiscard]] ListKinds kinds() const { return kinds_; }

    // Settled.
    [[nodiscard]] std::vector<Entry> changes_to(std::string_view list) const;

    // In order, the changed lists whose keys start so, of a kind that is found by prefix.
    [[nodiscard]] std::vector<std::string_view> lists_starting(std::string_view prefix) const;

    [[nodiscard]] size_t bytes() const {
        return blocks_.capacity() + in_order_.capacity() * sizeof(size_t) + links_.capacity() * sizeof(Link) +
               heads_.capacity() * sizeof(uint32_t) + settled_bytes_;
    }

  private:
    // A hash table with chains, in two arrays: a reader builds it anew for a tenant that it has not cached.
    struct Link {
        size_t start;
        uint32_t hash;
        uint32_t next;  // from 1
    };

    // What changes_to last gave for a list that changes often.
    struct Settled {
        size_t links = 0;
        std::vector<Entry> changes;
    };

    // A chain goes from the latest link back.
    void for_each_linked(std::string_view list, size_t first_link, auto visit) const {
        const uint32_t hash = hash_of(list);
        for (uint32_t next = heads_[hash & (heads_.size() - 1)]; next > first_link;
             next = links_[next - 1].next) {
            if (const Link& link = links_[next - 1];
                link.hash == hash && fragment_at(link.start).list == list) {
                visit(fragment_at(link.start));
            }
        }
    }

    static uint32_t hash_of(std::string_view list);
    [[nodiscard]] Fragment fragment_at(size_t start) const {
        ByteReader reader(std::string_view(blocks_).substr(start), fail_on_corrupt_index);
        return {reader.text(), reader.text()};
    }
    [[nodiscard]] std::span<const size_t> starting_with(std::string_view prefix) const;
    void chain(uint32_t link);

    ListKinds kinds_ = 0;
    std::string blocks_;
    std::vector<Link> links_;
    std::vector<uint32_t> heads_;
    // Where the fragments are of the kinds that are found by prefix. A look-up first sorts in the new ones.
    mutable std::vector<size_t> in_order_;
    mutable ptrdiff_t sorted_ = 0;
    mutable std::map<std::string, Settled, std::less<>> settled_;
    mutable size_t settled_bytes_ = 0;
};

}  // namespace tagging
