// The changes that a tenant's blocks still lack, kept as they were logged and found by list.
#pragma once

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
        const uint32_t hash = hash_of(list);
        for (uint32_t next = heads_[hash & (heads_.size() - 1)]; next != 0;) {
            const Link& link = links_[next - 1];
            next = link.next;
            if (link.hash == hash) {
                if (const Fragment fragment = fragment_at(link.start); is_found_by_prefix(kind_of(list))
                                                                           ? fragment.list.starts_with(list)
                                                                           : fragment.list == list) {
                    visit(fragment);
                }
            }
        }
    }

    // Settled.
    [[nodiscard]] std::vector<Entry> changes_to(std::string_view list) const;

    [[nodiscard]] size_t bytes() const {
        return blocks_.capacity() + links_.capacity() * sizeof(Link) + heads_.capacity() * sizeof(uint32_t);
    }

  private:
    // A hash table with chains, in two arrays: a reader builds it anew for a tenant that it has not cached.
    struct Link {
        size_t start;
        uint32_t hash;
        uint32_t next;  // from 1
    };

    static uint32_t hash_of(std::string_view list);
    [[nodiscard]] Fragment fragment_at(size_t start) const;
    void chain(uint32_t link);

    ListKinds kinds_ = 0;
    std::string blocks_;
    std::vector<Link> links_;
    std::vector<uint32_t> heads_;
};

}  // namespace tagging
