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

    [[nodiscard]] bool is_exact() const { return lacking_.empty(); }

    int64_t most_items_of(TagId root) {
        const std::vector<uint32_t>& places = cache_.place_by_tag;
        return is_exact() ? Merges::count_in(by_place_, static_cast<size_t>(root) < places.size()
                                                            ? static_cast<TagId>(places[root])
                                                            : 0)
                          : sum_over_descendants(root);
    }

    // The usage that it was given, with the same added for each tag.
    std::vector<int32_t> added_to_usage();

    // The caller has had to count an implied root's items, for lack of exact counts.
    void note_count_of(TagId root);

  private:
    using Slot = LruMap<ImpliedCounts>::Slot;

    Slot& slot_for(std::span<const std::string> scopes);
    IndexReader::Scopes& scope_set_of(std::span<const std::string> scopes);
    void work_out(Slot& slot);
    int64_t sum_over_descendants(TagId root);

    ImplicationReader& implications_;
    IndexReader& index_;
    Implied& cache_;
    IndexReader::Scopes& scopes_;
    std::span<const int32_t> usage_;
    std::vector<Slot*> lacking_;
    std::span<const int32_t> by_place_;
    std::vector<int32_t> sum_;
};

}  // namespace tagging
