// The one rule of who sees what. Every read gets its items, taggings and counts through this.
#pragma once

#include "service/access/keys.h"
#include "service/access/permit.h"
#include "service/access/reader.h"
#include "service/access/seen_scopes.h"
#include "storage/reader/implied_usage.h"

namespace tagging {

// Hidden and pending tags show only to those who applied them.
inline bool shows_to(Actor viewer, const TagHead& root, const Tagging& tagging) {
    return root.state == TagState::Visible || (viewer && tagging.actor == viewer);
}

// What a caller says of the person asking.
struct Viewpoint {
    SeenScopes scopes;
    Actor viewer = {};
    std::optional<Permit> permit = {};
    std::optional<double> min_confidence = {};
};

class Visibility {
  public:
    Visibility(Reader& reader, const Viewpoint& viewpoint);

    Reader& reader() { return reader_; }
    [[nodiscard]] const Viewpoint& viewpoint() const { return viewpoint_; }
    [[nodiscard]] bool reaches_every_scope() const { return scopes_.value.is_everything(); }

    // Items. Restricted ones are in these sets only if there is a permit, which must then still be asked.
    [[nodiscard]] bool reaches(const ItemSummary& item) const;
    ItemSet reachable(std::vector<ItemSet> required, std::vector<ItemSet> excluded = {});

    // Keeps, of reachable items, those that are not restricted or that the permit allows.
    [[nodiscard]] std::vector<bool> permitted(const std::vector<const ItemSummary*>& items) const;
    ItemSet permitted(const ItemSet& reachable_items);

    // Taggings, on items that are seen.
    [[nodiscard]] bool sees(const TagHead& root, const Tagging& tagging) const;
    [[nodiscard]] bool sees_suggestion(const TagHead& root, const Tagging& tagging) const;
    ItemSet items_with_own(TagId root);

    // These include the items on which a tagging that is seen implies the tag.
    ItemSet items_with(TagId root);
    ItemSet items_with_any(std::span<const TagId> roots);
    ItemSet items_with_no_tag();

    // For each tag that an item shows, the tagging to show. People's come first, in the order added.
    struct Shown {
        const TagHead* root;
        const Tagging* tagging;
    };
    std::vector<Shown> shown_of(const std::vector<Tagging>& taggings);

    // Appends the other tags that those imply, by slug, each with the first tagging that implies it.
    void add_implied(std::vector<Shown>& shown);

    // True if whoever sees an item sees this tag on it exactly when the tag's own list has the item.
    bool is_plain(TagId root);
    // The same for the counts of the index, which include implied tags.
    bool is_counted_exactly(TagId root);

    // The vocabulary, whose counts leave out restricted items.
    int64_t counted_items();
    std::span<const int32_t> usage();             // by tag; merges, implications and hiding aside
    int64_t most_items_of(TagId root);            // an upper bound that needs no look at the tag
    std::optional<int64_t> items_of(TagId root);  // none if the tag is not seen
    std::span<const int32_t> most_usage();        // by tag; the members' counts add up to most_items_of

    // For before the counts of all tags are asked for.
    void expect_all_counts();

  private:
    ItemSet items_implying(TagId root);
    ImpliedUsage& implied_usage(ImpliedUsage::Need need = ImpliedUsage::Need::Few);
    ItemSet restricted();
    ItemSet items_with_own_list(TagId tag);
    ItemSet items_with_members_of(const TagHead& root);

    Reader& reader_;
    const Viewpoint& viewpoint_;
    IndexReader::Scopes& scopes_;

    // Each is worked out once, when it is first needed.
    std::optional<ItemSet> in_scopes_;
    std::optional<ItemSet> restricted_;
    std::optional<ItemSet> with_no_tag_;
    std::optional<Membership> listed_;
    std::optional<std::span<const int32_t>> usage_;
    std::optional<ImpliedUsage> implied_usage_;
    std::vector<int32_t> most_usage_;
    std::map<TagId, ItemSet> items_by_root_;  // of those that are not plain
};

// Checks the right to read, and runs `read` on what the viewpoint shows, or returns false if the tenant is
// missing.
template <typename Read>
bool read_as(std::string_view tenant, const Viewpoint& viewpoint, Read read) {
    bool exists = false;
    read_tenant(tenant, Right::Read, [&](Reader& reader) {
        exists = true;
        Visibility visibility(reader, viewpoint);
        read(visibility);
    });
    if (!exists) {
        viewpoint.scopes.check();
    }
    return exists;
}

}  // namespace tagging
