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
            for (auto next = in_order_.lower_bound(list);
                 next != in_order_.end() && next->first.starts_with(list); ++next) {
                visit(fragment_at(next->second));
            }
            return;
        }
        const uint32_t hash = hash_of(list);
        for (uint32_t next = heads_[hash & (heads_.size() - 1)]; next != 0; next = links_[next - 1].next) {
            if (const Link& link = links_[next - 1];
                link.hash == hash && fragment_at(link.start).list == list) {
                visit(fragment_at(link.start));
            }
        }
    }

    // Settled.
    [[nodiscard]] std::vector<Entry> changes_to(std::string_view list) const;

    [[nodiscard]] size_t bytes() const {
        constexpr size_t kUsualNodeBytes = 112;
        return blocks_.capacity() + in_order_.size() * kUsualNodeBytes + links_.capacity() * sizeof(Link) +
               heads_.capacity() * sizeof(uint32_t);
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
    std::multimap<std::string, size_t, std::less<>> in_order_;  // for the kinds that are found by prefix
};

}  // namespace tagging
