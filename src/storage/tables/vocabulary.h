// From names to tags, and from tags to those they were merged into.
//
// A tag that has not been merged is a root. Its members are itself and all that were merged into it.
#pragma once

#include <unordered_map>

#include "core/names/name.h"
#include "storage/tables/tables.h"

namespace tagging {

struct NameEntry {
    std::string_view identity;
    std::string_view pin;
    TagId tag;
    bool is_synonym;
};

using TagPairs = std::vector<std::pair<TagId, TagId>>;

// Writers read the vocabulary from its tables, and readers from its copy in the posting index.
class VocabularySource {
  public:
    enum class Match : uint8_t { Identity, Prefix };
    using VisitName = std::function<void(const NameEntry&)>;
    using VisitTag = std::function<void(TagHead&&)>;

    virtual ~VocabularySource() = default;

    virtual TagHead tag(TagId id) = 0;
    // Of some tags, visits those that are quicker to read together than one by one.
    virtual void for_each_tag(std::span<const TagId> /*rising_ids*/, const VisitTag& /*visit*/) {}
    virtual bool is_visible(TagId id) = 0;
    virtual void for_each_name(Match match, std::string_view identity, const VisitName& visit) = 0;
    virtual std::vector<Name> names_with(std::string_view identity) = 0;  // by pin
    virtual TagPairs merge_targets() = 0;                                 // by merged tag
};

class VocabularyTables final : public VocabularySource {
  public:
    VocabularyTables(pg::Store& store, TenantId tenant) : store_(store), tenant_(tenant) {}

    TagHead tag(TagId id) override;
    bool is_visible(TagId id) override { return tag(id).state == TagState::Visible; }
    void for_each_name(Match match, std::string_view identity, const VisitName& visit) override;
    std::vector<Name> names_with(std::string_view identity) override;
    TagPairs merge_targets() override;

  private:
    pg::Store& store_;
    TenantId tenant_;
};

// Until `visit` returns false.
void walk_tags_by_slug(pg::Store& store, TenantId tenant, const std::function<bool(TagId)>& visit);

class Merges {
  public:
    explicit Merges(TagPairs targets);

    // True for a merged tag, and for a root with other members.
    [[nodiscard]] bool involves(TagId tag) const {
        return static_cast<size_t>(tag) < involved_.size() && involved_[tag];
    }
    [[nodiscard]] TagId root_for(TagId tag) const { return involves(tag) ? find_root(tag) : tag; }

    // The root comes first.
    [[nodiscard]] std::vector<TagId> members_of(TagId root) const;

    // Those that have other members.
    [[nodiscard]] std::vector<TagId> roots() const;

    // Adds up the counts, by tag, of a root's members. An item that carries two of them counts twice.
    [[nodiscard]] int64_t sum_over_members(TagId root, std::span<const int32_t> counts) const {
        return involves(root) ? add_up(root, counts) : count_in(counts, root);
    }

    static int32_t count_in(std::span<const int32_t> counts, TagId tag) {
        return static_cast<size_t>(tag) < counts.size() ? counts[tag] : 0;
    }

  private:
    [[nodiscard]] TagId find_root(TagId tag) const;
    [[nodiscard]] int64_t add_up(TagId root, std::span<const int32_t> counts) const;

    TagPairs root_by_member_;
    TagPairs members_by_root_;
    std::vector<bool> involved_;
};

// What a tagging of a tag stores of the trimmed spelling that it was given by, and that spelling again.
std::optional<std::string> spelling_to_store(const TagHead& tag, std::string_view typed);
std::string_view spelling_of(const TagHead& tag, const Tagging& tagging);

// It keeps what it has looked up for the length of one call.
class Vocabulary {
  public:
    explicit Vocabulary(VocabularySource& source) : source_(source) {}

    const TagHead& tag(TagId id);
    const TagHead& root_of(TagId id);

    // For before many tags are asked for.
    void expect(std::vector<TagId> ids);
    void expect_tags_of(std::span<const Item* const> items);

    // The row through which a name resolves: the one pinned to its spelling, else one pinned to a spelling
    // with the same slug, else its identity's.
    std::optional<Name> name_serving(std::string_view identity, std::string_view spelling);

    // The root that a name leads to, through pins, synonyms and merges; or null.
    const TagHead* find(std::string_view identity, std::string_view spelling);
    const TagHead* find(const TypedName& name) { return find(name.identity, name.spelling); }
    const TagHead* find(std::string_view name);  // throws as slug_of does

    // The same root's id, or 0, without a look at any tag.
    TagId find_id(std::string_view identity, std::string_view spelling);

    // The roots whose own slugs match a prefix.
    std::vector<TagId> with_prefix(const Prefix& prefix);

    // A plain root is visible, and has no other members.
    bool is_plain(TagId root) { return !merges().involves(root) && source_.is_visible(root); }

    // These read all of the tenant's merges, once.
    const Merges& merges();
    std::vector<TagId> members_of(TagId root) { return merges().members_of(root); }

    // Lets a later call under the same snapshot go on with what this one has looked up.
    struct Known {
        std::unordered_map<TagId, TagHead> tags;
        std::optional<Merges> merges;
    };
    void swap_known(Known& known) {
        tags_.swap(known.tags);
        merges_.swap(known.merges);
    }

    // For a writer.
    const TagHead& remember(TagHead new_tag);
    void forget();

  private:
    TagId tag_named(std::string_view identity, std::string_view spelling);

    VocabularySource& source_;
    std::unordered_map<TagId, TagHead> tags_;
    std::optional<Merges> merges_;
};

}  // namespace tagging
