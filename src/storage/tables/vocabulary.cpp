#include "storage/tables/vocabulary.h"

#include <algorithm>

#include "core/names/name.h"

namespace tagging {
namespace {

std::optional<TagId> tag_of(const KnownVocabulary::Spellings& spellings, std::string_view spelling) {
    if (!spellings.pinned.empty()) {
        const auto pinned = std::ranges::find(spellings.pinned, spelling_key_of(spelling),
                                              &std::pair<std::string, TagId>::first);
        if (pinned != spellings.pinned.end()) {
            return pinned->second;
        }
    }
    return spellings.general != 0 ? std::optional(spellings.general) : std::nullopt;
}

}  // namespace

const TagHead& Vocabulary::tag(TagId id) {
    if (const auto* known = known_.tags.find(id)) {
        return known->value;
    }
    std::optional<TagHead> row = store_.find<TagHead>(pg::Where().is(tenant_, id));
    if (!row) {
        throw Error(sqlstate::kCorrupt, concat("tag ", id, " is referred to but does not exist"));
    }
    return known_.tags.put(id, {std::move(*row)}).value;
}

const TagHead& Vocabulary::root_of(TagId id) {
    const TagHead* head = &tag(id);
    while (head->merged_into) {
        pg::check_for_interrupts();
        head = &tag(*head->merged_into);
    }
    return *head;
}

const TagHead* Vocabulary::find(std::string_view identity, std::string_view spelling) {
    std::optional<TagId> id;
    if (const auto* known = known_.names.find(identity)) {
        id = tag_of(known->value, spelling);
    } else if (known_.unknown.find(identity) == nullptr) {
        KnownVocabulary::Spellings spellings;
        store_.scan<Name>(pg::Where().is(tenant_, identity), [&](Name& name) {
            if (name.pin.empty()) {
                spellings.general = name.tag;
            } else {
                spellings.pinned.emplace_back(std::move(name.pin), name.tag);
            }
        });
        id = tag_of(spellings, spelling);
        if (spellings.general != 0) {
            known_.names.put(std::string(identity), std::move(spellings));
        } else if (spellings.pinned.empty() && snapshot_ == Snapshot::Fixed) {
            known_.unknown.put(std::string(identity), {});
        }
    }
    return id ? &root_of(*id) : nullptr;
}

const TagHead* Vocabulary::find(std::string_view name) {
    return find(identity_of(slug_of(name)), name);
}

TagId Vocabulary::find_plain(std::string_view identity, std::string_view spelling) {
    auto* known = known_.names.find(identity);
    if (known != nullptr && known->value.plain_root != 0) {
        return known->value.plain_root;
    }
    const TagHead* root = find(identity, spelling);
    const TagId plain = root != nullptr && is_plain(*root) ? root->id : 0;
    if (known != nullptr && known->value.pinned.empty()) {
        known->value.plain_root = plain;
    }
    return plain;
}

const KnownVocabulary::Expansion& Vocabulary::expansion_of(const Prefix& prefix) {
    // No identity has a space.
    const std::string key = prefix.whole_words ? prefix.identity + ' ' : prefix.identity;
    if (const auto* known = known_.prefixes.find(key)) {
        return known->value;
    }
    KnownVocabulary::Expansion expansion;
    store_.scan<Name>(pg::Where().is(tenant_).from(prefix.identity), [&](const Name& name) {
        const bool matches = name.identity.starts_with(prefix.identity);
        if (matches && name.pin.empty() && !name.is_synonym) {
            if (const TagHead& named = tag(name.tag); !named.merged_into && prefix.matches(named.slug)) {
                (is_plain(named) ? expansion.plain : expansion.others).push_back(named.id);
            }
        }
        return matches;
    });
    return known_.prefixes.put(key, std::move(expansion)).value;
}

std::vector<TagId> Vocabulary::with_prefix(const Prefix& prefix) {
    const KnownVocabulary::Expansion& expansion = expansion_of(prefix);
    std::vector<TagId> roots = expansion.plain;
    roots.insert(roots.end(), expansion.others.begin(), expansion.others.end());
    return roots;
}

const KnownVocabulary::Merges& Vocabulary::merges() {
    if (!known_.merges) {
        KnownVocabulary::Merges merges;
        for (const TagHead& merged : store_.all<TagHead>(pg::Where(TagHead::kByMergeTarget).is(tenant_))) {
            const TagId root = root_of(merged.merged_into.value()).id;
            merges.root_of.emplace(merged.id, root);
            merges.members_of.try_emplace(root, 1, root).first->second.push_back(merged.id);
            merges.involved.resize(std::max<size_t>(merges.involved.size(), std::max(root, merged.id) + 1));
            merges.involved[root] = merges.involved[merged.id] = true;
        }
        known_.merges = std::move(merges);
    }
    return *known_.merges;
}

std::vector<TagId> Vocabulary::members_of(TagId root) {
    const auto& members = merges().members_of;
    const auto found = members.find(root);
    return found != members.end() ? found->second : std::vector{root};
}

}  // namespace tagging
