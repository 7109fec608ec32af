// The rows of the table in sql/tables/31_implications.new.sql, and walks over the graph that they make.
//
// A tag's ancestors are the roots that it implies, directly or not. Its descendants are those that imply it.
#pragma once

#include "storage/tables/vocabulary.h"

namespace tagging {

inline constexpr int32_t kMaxImplications = 1'000'000;
inline constexpr size_t kMaxImplicationDepth = 100;
inline constexpr size_t kMaxAncestors = 1000;

struct Implication : pg::Stored {
    static inline const pg::TableName kTable{
        "implications",
        "tenant_id id tag_id implied_id",
        {"implications_pkey", "implications_by_tag", "implications_by_implied"}};
    static constexpr int kByTag = 1;
    static constexpr int kByImplied = 2;

    TenantId tenant = 0;
    int32_t id = 0;
    TagId tag = 0;
    TagId implied = 0;

    auto fields() { return std::tie(tenant, id, tag, implied); }
};

// From a tag: to those that it implies, or to those that imply it.
enum class Link : uint8_t { Implied, Implying };

class ImplicationTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    bool is_empty() { return !store_.find<Implication>(own()); }
    void for_each(auto visit) { store_.scan<Implication>(own(), visit); }
    std::vector<Implication> of(TagId tag, Link link) {
        return store_.all<Implication>(
            own(link == Link::Implied ? Implication::kByTag : Implication::kByImplied).is(tag));
    }
    std::optional<Implication> find(TagId tag, TagId implied) {
        return store_.find<Implication>(own(Implication::kByTag).is(tag, implied));
    }

    // The tenant must be held to curate. Throws 54000 if it has too many.
    Implication add(TagId tag, TagId implied);
    void erase(const Implication& row) { store_.erase(row); }
};

// The implications between roots. Writers read them from the table, and readers from the posting index.
class ImplicationGraph {
  public:
    virtual ~ImplicationGraph() = default;

    // These are sorted.
    std::vector<TagId> neighbours(TagId root, Link link);
    std::vector<TagId> ancestors(TagId root) { return reached_from({&root, 1}, Link::Implied); }
    std::vector<TagId> descendants(TagId root) { return descendants({&root, 1}); }
    std::vector<TagId> descendants(std::span<const TagId> roots) {
        return reached_from(roots, Link::Implying);
    }

    // Adds the tags at the other end of one tag's rows, merges aside.
    virtual void add_linked(TagId tag, Link link, std::vector<TagId>& tags) = 0;

  protected:
    explicit ImplicationGraph(Vocabulary& vocabulary) : vocabulary_(vocabulary) {}

    Vocabulary& vocabulary_;

  private:
    void add_neighbours(TagId root, Link link, std::vector<TagId>& roots);
    std::vector<TagId> reached_from(std::span<const TagId> starts, Link link);
};

// It keeps what it has read, so it must not outlive a change to the implications or the merges.
class StoredImplications final : public ImplicationGraph {
  public:
    StoredImplications(ImplicationTable& table, Vocabulary& vocabulary)
        : ImplicationGraph(vocabulary), table_(table) {}

    void add_linked(TagId tag, Link link, std::vector<TagId>& tags) override;

    // Throws 54000 if a root is at the start of too long a chain, which a cycle is too, or has too many
    // ancestors.
    void check_limits(TagId root);

  private:
    size_t height_of(TagId root, size_t steps_taken);

    ImplicationTable& table_;
    std::unordered_map<TagId, std::vector<TagId>> implied_;
    std::unordered_map<TagId, size_t> heights_;
};

}  // namespace tagging
