// The counts of the vocabulary, for tags that are implied.
#pragma once

#include "storage/reader/implication_reader.h"

namespace tagging {

// How many unrestricted items in some scopes have each root by implication, on top of those that carry it.
//
// Exact counts take a pass over all those items, so they are worked out only once reads have spent as much on
// counting single tags. Until then it gives upper bounds. It keeps to one or the other.
class ImpliedUsage {
  public:
    enum class Need : uint8_t { Few, All };

    ImpliedUsage(ImplicationReader& implications, IndexReader::Scopes& scopes, std::span<const int32_t> usage,
                 Need need);

    [[nodiscard]] bool is_exact() const { return is_exact_; }

    int64_t most_items_of(TagId root) {
        const std::vector<uint32_t>& places = cache_.place_by_tag;
        if (!is_exact_) {
            return sum_over_descendants(root);
        }
        return static_cast<size_t>(root) < places.size() && places[root] != 0 ? count_at(places[root]) : 0;
    }

    // The usage that it was given, with the same added for each tag.
    std::vector<int32_t> added_to_usage();

    // The caller has had to count an implied root's items, for lack of exact counts.
    void note_count_of(TagId root);

  private:
    using Slot = LruMap<ImpliedCounts>::Slot;

    IndexReader::Scopes& scope_set_of(std::span<const std::string> scopes);
    bool pay_for_pass(std::span<const std::string> scopes);
    void work_out(Slot& slot);
    [[nodiscard]] int64_t count_at(uint32_t place) const;
    int64_t sum_over_descendants(TagId root);

    ImplicationReader& implications_;
    IndexReader& index_;
    Implied& cache_;
    IndexReader::Scopes& scopes_;
    std::span<const int32_t> usage_;
    std::vector<const SmallCounts*> parts_;
    bool is_exact_ = true;
};

}  // namespace tagging
