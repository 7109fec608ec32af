#include "storage/tables/vocabulary.h"

#include <algorithm>

#include "storage/tables/name_resolution.h"
#include "storage/tables/tags.h"

namespace tagging {
namespace {

std::span<const TagPairs::value_type> pairs_of(const TagPairs& pairs, TagId first) {
    constexpr auto kFirst = &TagPairs::value_type::first;
    return {std::ranges::lower_bound(pairs, first, {}, kFirst),
            std::ranges::upper_bound(pairs, first, {}, kFirst)};
}

}  // namespace

TagHead VocabularyTables::tag(TagId id) {
    std::optional<TagHead> row = store_.find<TagHead>(pg::Where().is(tenant_, id));
    if (!row) {
        throw Error(sqlstate::kCorrupt, concat("tag ", id, " is referred to but does not exist"));
    }
    return std::move(*row);
}

void VocabularyTables::for_each_name(Match match, std::string_view identity, const VisitName& visit) {
    pg::Where names = pg::Where().is(tenant_);
    store_.scan<Name>(match == Match::Identity ? names.is(identity) : names.from(identity),
                      [&](const Name& name) {
                          const bool matches = name.identity.starts_with(identity);
                          if (matches) {
                              visit({name.identity, name.pin, name.tag, name.is_synonym});
                          }
                          return matches;
                      });
    if (match == Match::Identity) {
        for (const Name& name : rows_that_gained_minus<Name>(store_, pg::Where().is(tenant_), identity)) {
            visit({identity, name.pin, name.tag, name.is_synonym});
        }
    }
}

std::vector<Name> VocabularyTables::names_with(std::string_view identity) {
    return TagTable(store_, tenant_).names_with(identity);
}

TagPairs VocabularyTables::merge_targets() {
    TagPairs targets;
    store_.scan<TagHead>(pg::Where(TagHead::kByMergeTarget).is(tenant_),
                         [&](const TagHead& tag) { targets.emplace_back(tag.id, tag.merged_into.value()); });
    std::ranges::sort(targets);
    return targets;
}

void walk_tags_by_slug(pg::Store& store, TenantId tenant, const std::function<bool(TagId)>& visit) {
    store.scan<TagHead>(pg::Where(TagHead::kBySlug).is(tenant),
                        [&](const TagHead& tag) { return visit(tag.id); });
}

Merges::Merges(TagPairs targets) : root_by_member_(std::move(targets)) {
    // Later merges mostly come later in a chain, and then the first step finds the root.
    for (size_t member = root_by_member_.size(); member-- > 0;) {
        auto& [tag, root] = root_by_member_[member];
        for (auto next = pairs_of(root_by_member_, root); !next.empty();
             next = pairs_of(root_by_member_, root)) {
            pg::check_for_interrupts();
            root = next.front().second;
        }
        members_by_root_.emplace_back(root, tag);
        involved_.resize(std::max<size_t>(involved_.size(), std::max(root, tag) + 1));
        involved_[root] = involved_[tag] = true;
    }
    std::ranges::sort(members_by_root_);
}

TagId Merges::find_root(TagId tag) const {
    const auto found = pairs_of(root_by_member_, tag);
    return found.empty() ? tag : found.front().second;
}

std::vector<TagId> Merges::members_of(TagId root) const {
    std::vector<TagId> members = {root};
    for (const auto& pair : pairs_of(members_by_root_, root)) {
        members.push_back(pair.second);
    }
    return members;
}

std::vector<TagId> Merges::roots() const {
    std::vector<TagId> roots;
    for (const auto& [root, member] : members_by_root_) {
        if (roots.empty() || roots.back() != root) {
            roots.push_back(root);
        }
    }
    return roots;
}

int64_t Merges::add_up(TagId root, std::span<const int32_t> counts) const {
    int64_t sum = count_in(counts, root);
    for (const auto& pair : pairs_of(members_by_root_, root)) {
        sum += count_in(counts, pair.second);
    }
    return sum;
}

std::optional<std::string> spelling_to_store(const TagHead& tag, std::string_view typed) {
    if (is_same_spelling(typed, tag.name)) {
        return std::nullopt;
    }
    return std::string(is_same_spelling(typed, tag.slug) ? "" : typed);
}

std::string_view spelling_of(const TagHead& tag, const Tagging& tagging) {
    if (!tagging.spelling) {
        return tag.name;
    }
    return tagging.spelling->empty() ? tag.slug : *tagging.spelling;
}

const TagHead& Vocabulary::tag(TagId id) {
    const auto known = tags_.find(id);
    return known != tags_.end() ? known->second : remember(source_.tag(id));
}

void Vocabulary::expect(std::vector<TagId> ids) {
    sort_unique(ids);
    std::erase_if(ids, [&](TagId id) { return tags_.contains(id); });
    tags_.reserve(tags_.size() + ids.size());
    source_.for_each_tag(ids, [&](TagHead&& tag) { remember(std::move(tag)); });
}

void Vocabulary::expect_tags_of(std::span<const Item* const> items) {
    constexpr size_t kUsualTags = 4;
    std::vector<TagId> ids;
    ids.reserve(items.size() * kUsualTags);
    std::vector<Tagging> taggings;
    for (const Item* item : items) {
        pg::check_for_interrupts();
        unpack_taggings(item->packed_taggings, taggings);
        std::ranges::transform(taggings, std::back_inserter(ids), &Tagging::tag);
    }
    expect(std::move(ids));
}

const TagHead& Vocabulary::remember(TagHead new_tag) {
    const TagId id = new_tag.id;
    return tags_.emplace(id, std::move(new_tag)).first->second;
}

void Vocabulary::forget() {
    tags_ = decltype(tags_)();  // clearing it would keep its buckets, and wipe them each time
    merges_.reset();
}

const TagHead& Vocabulary::root_of(TagId id) {
    const TagHead* head = &tag(id);
    while (head->merged_into) {
        pg::check_for_interrupts();
        head = &tag(*head->merged_into);
    }
    return *head;
}

std::optional<Name> Vocabulary::name_serving(std::string_view identity, std::string_view spelling) {
    return name_serving_among(source_.names_with(identity), identity, spelling, *this);
}

// Few identities have pins, and only those need their rows read.
TagId Vocabulary::tag_named(std::string_view identity, std::string_view spelling) {
    TagId general = 0;
    bool has_pins = false;
    source_.for_each_name(VocabularySource::Match::Identity, identity, [&](const NameEntry& name) {
        general = name.tag;
        has_pins = has_pins || !name.pin.empty();
    });
    if (!has_pins) {
        return general;
    }
    const std::optional<Name> row = name_serving(identity, spelling);
    return row ? row->tag : 0;
}

const TagHead* Vocabulary::find(std::string_view identity, std::string_view spelling) {
    const TagId id = tag_named(identity, spelling);
    return id != 0 ? &root_of(id) : nullptr;
}

const TagHead* Vocabulary::find(std::string_view name) {
    return find(identity_of(slug_of(name)), name);
}

TagId Vocabulary::find_id(std::string_view identity, std::string_view spelling) {
    const TagId id = tag_named(identity, spelling);
    return id != 0 ? merges().root_for(id) : 0;
}

std::vector<TagId> Vocabulary::with_prefix(const Prefix& prefix) {
    std::vector<TagId> roots;
    source_.for_each_name(VocabularySource::Match::Prefix, prefix.identity, [&](const NameEntry& name) {
        if (name.pin.empty() && !name.is_synonym) {
            roots.push_back(name.tag);
        }
    });
    // In this order, neighbours share their blocks.
    std::ranges::sort(roots);
    std::erase_if(roots, [&](TagId id) {
        const auto matches = [&](const TagHead& tag) { return prefix.matches(tag.slug, tag.name); };
        return merges().root_for(id) != id || (prefix.needs_word_end() && !matches(source_.tag(id)));
    });
    return roots;
}

const Merges& Vocabulary::merges() {
    return merges_ ? *merges_ : merges_.emplace(source_.merge_targets());
}

}  // namespace tagging
