// From names to tags, and from tags to those they were merged into.
#pragma once

#include "core/base/lru_map.h"
#include "core/names/name.h"
#include "storage/tables/tables.h"

namespace tagging {

// What look-ups have found. A reader's lies in the backend's cache; a writer starts with an empty one.
struct KnownVocabulary {
    struct KnownTag : TagHead {
        [[nodiscard]] size_t bytes() const { return heap_bytes(slug) + heap_bytes(name); }
    };

    // Kept only for an identity that has a general name, so that a new tag outdates nothing.
    struct Spellings {
        TagId general = 0;
        TagId plain_root = 0;  // that every spelling leads to, once it is known to
        std::vector<std::pair<std::string, TagId>> pinned;

        [[nodiscard]] size_t bytes() const { return pinned.capacity() * sizeof pinned[0]; }
    };

    struct Merges {
        std::unordered_map<TagId, TagId> root_of;
        std::unordered_map<TagId, std::vector<TagId>> members_of;  // by root, which comes first
        std::vector<bool> involved;                                // by tag: quicker than the maps

        [[nodiscard]] bool involves(TagId tag) const {
            return static_cast<size_t>(tag) < involved.size() && involved[tag];
        }
        [[nodiscard]] TagId root_for(TagId tag) const {
            const auto found = involves(tag) ? root_of.find(tag) : root_of.end();
            return found != root_of.end() ? found->second : tag;
        }
        [[nodiscard]] size_t bytes() const { return root_of.size() * 128 + involved.size() / 8; }
    };

    // The roots under a prefix. The plain ones are visible and have had nothing merged into them.
    struct Expansion {
        std::vector<TagId> plain;
        std::vector<TagId> others;

        [[nodiscard]] size_t bytes() const { return (plain.capacity() + others.capacity()) * sizeof(TagId); }
    };

    struct Unknown {
        [[nodiscard]] static size_t bytes() { return 0; }
    };

    void note_new_tag() {
        prefixes = {};
        unknown = {};
        highest_tag.reset();
    }

    LruMap<TagId, KnownTag> tags;
    LruMap<std::string, Expansion> prefixes;
    LruMap<std::string, Spellings> names;
    LruMap<std::string, Unknown> unknown;  // identities with no name at all
    std::optional<Merges> merges;
    std::optional<TagId> highest_tag;
};

// Adds up the counts, by tag, of a root's members. An item that carries two of them counts twice.
inline int64_t sum_over_members(const KnownVocabulary::Merges& merges, TagId root,
                                std::span<const int32_t> counts) {
    const auto count_of = [&](TagId tag) {
        return static_cast<size_t>(tag) < counts.size() ? counts[tag] : 0;
    };
    if (!merges.involves(root)) {
        return count_of(root);
    }
    int64_t sum = 0;
    for (const TagId member : merges.members_of.at(root)) {
        sum += count_of(member);
    }
    return sum;
}

// A tag that has not been merged is a root, and stands for its members: itself and all merged into it.
class Vocabulary {
  public:
    // A writer's snapshot moves on, and may come to show a name that it did not.
    enum class Snapshot : uint8_t { Fixed, Moving };

    Vocabulary(pg::Store& store, TenantId tenant, KnownVocabulary& known, Snapshot snapshot)
        : store_(store), tenant_(tenant), known_(known), snapshot_(snapshot) {}

    const TagHead& tag(TagId id);
    const TagHead& root_of(TagId id);

    // The root that a name leads to, through pins, synonyms and merges; or null.
    const TagHead* find(std::string_view identity, std::string_view spelling);
    const TagHead* find(std::string_view name);  // throws as slug_of does

    // The same in one look-up, for a name that leads to a plain root; else 0.
    TagId find_plain(std::string_view identity, std::string_view spelling);

    // The roots whose own slugs match a prefix.
    std::vector<TagId> with_prefix(const Prefix& prefix);
    const KnownVocabulary::Expansion& expansion_of(const Prefix& prefix);

    bool is_plain(const TagHead& root) {
        return root.state == TagState::Visible && !merges().involves(root.id);
    }

    // These read all of the tenant's merges, once.
    const KnownVocabulary::Merges& merges();
    std::vector<TagId> members_of(TagId root);

  private:
    pg::Store& store_;
    TenantId tenant_;
    KnownVocabulary& known_;
    Snapshot snapshot_;
};

}  // namespace tagging
