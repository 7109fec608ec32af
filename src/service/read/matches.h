// From a query and a filter to the set of items that match them.
#pragma once

#include <map>

#include "core/query/query.h"
#include "service/access/visibility.h"
#include "service/read/filter_plan.h"

namespace tagging {

// Which items a caller asks for.
struct Selection {
    Query query;
    std::optional<pg::Texts> item_types = {};
    std::optional<pg::Json> filter = {};
    std::optional<pg::Texts> among = {};

    // Throws as parse_filter does, and 54000 for too many types or keys.
    [[nodiscard]] std::vector<Filter> checked_filters(const FindField& find_field) const;
};

// The sets that it gives hold reachable items. The permit has not been asked yet.
class Matcher {
  public:
    Matcher(Visibility& visibility, const Selection& selection);

    ItemSet matches() { return matches_of(plan(selection_.query), 0); }

    // Those without the top-level conditions that are only about a field, or about tags under a prefix. No
    // value if there is no such condition.
    std::optional<ItemSet> matches_for_any(FieldId field);
    std::optional<ItemSet> matches_for_any(const Prefix& prefix);

    [[nodiscard]] bool has_only_a_query() const { return filter_plans_.empty(); }

    // No match has a numeric field outside this range.
    [[nodiscard]] ValueRange range_of(FieldId field) const;

    // The roots that the query names exactly, sorted. Only for after matches().
    std::vector<TagId> named_tags();

  private:
    Conjunction plan(const Query& query);
    void require(const Query& query, Conjunction& into, std::vector<TagId>& excluded_tags);
    void exclude(const Query& query, Conjunction& into, std::vector<TagId>& excluded_tags);
    TagId root_named(const Query& name);
    ItemSet items_with(TagId root);
    ItemSet items_with_prefix(const Prefix& prefix);
    bool is_about(const Prefix& prefix, const Query& query);
    ItemSet matches_of(Conjunction conjunction, FieldId ignored_field);

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    const Selection& selection_;
    std::vector<Filter> filters_;
    std::vector<Conjunction> filter_plans_;  // of each filter, and last of the types and keys
    std::vector<TagId> named_;

    // So that a term is worked out once, however often the query repeats it.
    std::map<TagId, ItemSet> by_root_;
    std::map<Prefix, ItemSet> by_prefix_;
};

ItemSet items_with_keys(Reader& reader, const pg::Texts& keys);

// The members of a set that meet a conjunction.
ItemSet narrowed(ItemSet set, Conjunction conjunction);

FindField field_finder(Reader& reader);

// Throws what is wrong with a call even though its tenant does not exist.
void check_for_missing_tenant(std::string_view tenant, const Selection& selection,
                              const Viewpoint& viewpoint);

}  // namespace tagging
