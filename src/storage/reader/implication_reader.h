// Which items have a tag by implication, and how many. As in IndexReader, hiding is mostly the caller's to
// apply.
#pragma once

#include "storage/reader/index_reader.h"
#include "storage/tables/implications.h"

namespace tagging {

class ImplicationReader final : public ImplicationGraph {
  public:
    ImplicationReader(IndexReader& index, TenantCache& cache, Vocabulary& vocabulary);

    // False if the tenant has none. Only then are the other methods free.
    [[nodiscard]] bool any() const { return any_; }

    bool is_implied(TagId root) { return any_ && has_descendants(root); }
    void add_linked(TagId tag, Link link, std::vector<TagId>& tags) override;

    // Those of a tag's root. Valid until the next call.
    std::span<const TagId> ancestors_of(TagId tag) {
        return any_ ? cached().ancestors.of(tag, find_) : std::span<const TagId>();
    }

    // For an implied root.
    const Family& family_of(TagId root) { return family_slot(root).value; }
    ItemSet items_of_family(TagId root);

    // A root's members and, if it is visible, those of all its descendants. Sorted.
    std::vector<TagId> tags_leading_to(TagId root);

    // As IndexReader::count_tags_on, but an item counts for its tags' ancestors too.
    FacetCounts count_tags_on(const ItemSet& set);

    // True if a count of a root, here or in ImpliedUsage, may include items that have it by a concealed tag.
    bool counts_concealed(TagId root) { return any_ && cached().with_concealed_descendant.contains(root); }

  private:
    friend class ImpliedUsage;

    Implied& cached() { return is_checked_ ? cache_ : checked_cache(); }
    Implied& checked_cache();
    const Implied::Page& page_of(TagId tag, Link link);
    bool has_descendants(TagId root);
    std::vector<TagId> find_ancestors(TagId tag);
    LruMap<Family>::Slot& family_slot(TagId root);

    bool tags_overlap(std::span<const TagId> tags);
    void find_overlaps_in(ChunkIndex chunk);
    void add_with_ancestors(const FacetCounts& carried, FacetCounts& sums);

    // Brings the families, the counts and the overlapping items up to date.
    void catch_up();
    void apply(ItemNumber item, ItemFlips& flips);
    std::vector<TagId> only_implied_by(const std::vector<TagId>& tags);
    void add_to_counts(std::span<const TagId> ancestors, std::string_view scope, int32_t step);
    void add_to(ImpliedCounts& counts, TagId ancestor, int32_t items);

    IndexReader& index_;
    Implied& cache_;
    bool any_;
    bool is_checked_ = false;
    std::vector<TagId> reached_;  // room for tags_overlap
    AncestorTable::Find find_ = [this](TagId tag) { return find_ancestors(tag); };
};

}  // namespace tagging
