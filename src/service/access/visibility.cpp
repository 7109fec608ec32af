#include "service/access/visibility.h"

#include <algorithm>

#include "core/index/item_test.h"

namespace tagging {

Visibility::Visibility(Reader& reader, const Viewpoint& viewpoint)
    : reader_(reader), viewpoint_(viewpoint), scopes_(viewpoint.scopes.in(reader)) {}

bool Visibility::reaches(const ItemSummary& item) const {
    return (!item.restricted || viewpoint_.permit) &&
           (scopes_.value.is_everything() || scopes_.value.contains(item.scope));
}

ItemSet Visibility::restricted() {
    return restricted_ ? *restricted_ : restricted_.emplace(reader_.index.restricted_items());
}

ItemSet Visibility::reachable(std::vector<ItemSet> required, std::vector<ItemSet> excluded) {
    if (required.empty() || !scopes_.value.is_everything()) {
        required.push_back(in_scopes_ ? *in_scopes_ : in_scopes_.emplace(reader_.index.items_in(scopes_)));
    }
    if (!viewpoint_.permit) {
        excluded.push_back(restricted());
    }
    return intersection_of(std::move(required), std::move(excluded));
}

std::vector<bool> Visibility::permitted(const std::vector<const ItemSummary*>& items) const {
    std::vector<bool> kept(items.size(), true);
    std::vector<size_t> places;
    std::vector<std::string_view> keys;
    for (size_t i = 0; i < items.size(); ++i) {
        if (items[i]->restricted) {
            kept[i] = false;
            places.push_back(i);
            keys.emplace_back(items[i]->key);
        }
        if (viewpoint_.permit && (keys.size() == Permit::kMaxBatch || i + 1 == items.size())) {
            const std::vector<bool> allowed =
                viewpoint_.permit->allows(reader_.tenant.name, viewpoint_.viewer, keys);
            for (size_t asked = 0; asked < places.size(); ++asked) {
                kept[places[asked]] = allowed[asked];
            }
            places.clear();
            keys.clear();
        }
    }
    return kept;
}

ItemSet Visibility::permitted(const ItemSet& reachable_items) {
    if (!viewpoint_.permit) {
        return reachable_items;
    }
    const std::vector<ItemNumber> doubtful =
        reader_.index.numbers_in(intersection_of({restricted(), reachable_items}));
    std::vector<ItemNumber> refused;
    std::vector<ItemSummary> batch;
    batch.reserve(std::min(doubtful.size(), Permit::kMaxBatch));
    std::vector<const ItemSummary*> asked;
    for (const ItemNumber number : doubtful) {
        asked.push_back(&batch.emplace_back(reader_.index.item(number)));
        if (batch.size() == Permit::kMaxBatch || number == doubtful.back()) {
            const std::vector<bool> kept = permitted(asked);
            for (size_t i = 0; i < batch.size(); ++i) {
                if (!kept[i]) {
                    refused.push_back(batch[i].number);
                }
            }
            batch.clear();
            asked.clear();
        }
    }
    return intersection_of({reachable_items}, {set_of(std::move(refused))});
}

bool Visibility::sees(const TagHead& root, const Tagging& tagging) const {
    return tagging.active() && shows_to(viewpoint_.viewer, root, tagging) &&
           !(tagging.by_model() && tagging.confidence < viewpoint_.min_confidence);
}

bool Visibility::sees_suggestion(const TagHead& root, const Tagging& tagging) const {
    return tagging.standing == Standing::Suggested && shows_to(viewpoint_.viewer, root, tagging) &&
           tagging.confidence >= viewpoint_.min_confidence;
}

ItemSet Visibility::items_with_own_list(TagId tag) {
    ItemSet items = reader_.index.items_with(tag);
    if (!items || !viewpoint_.min_confidence) {
        return items;
    }
    return intersection_of({items}, {reader_.index.items_below_confidence(tag, *viewpoint_.min_confidence)});
}

ItemSet Visibility::items_with(TagId root) {
    return reader_.implied.is_implied(root) && reader_.index.is_visible(root) ? items_implying(root)
                                                                              : items_with_own(root);
}

ItemSet Visibility::items_implying(TagId root) {
    const Family& family = reader_.implied.family_of(root);
    const auto has_unsure_items = [&](TagId tag) {
        return reader_.index.items_below_confidence(tag, *viewpoint_.min_confidence) != nullptr;
    };
    std::vector<ItemSet> sets;
    if (viewpoint_.min_confidence && std::ranges::any_of(family.tags, has_unsure_items)) {
        for (const TagId tag : family.tags) {
            pg::check_for_interrupts();
            sets.push_back(items_with_own_list(tag));
        }
    } else {
        sets.push_back(reader_.implied.items_of_family(root));
    }
    for (size_t i = 0; viewpoint_.viewer && i < family.concealed.size(); ++i) {
        sets.push_back(items_with_own(family.concealed[i]));
    }
    return union_of(std::move(sets));
}

ItemSet Visibility::items_with_own(TagId root) {
    if (is_plain(root)) {
        return reader_.index.items_with(root);
    }
    const auto [place, is_new] = items_by_root_.try_emplace(root);
    if (is_new) {
        place->second = items_with_members_of(reader_.vocabulary.tag(root));
    }
    return place->second;
}

ItemSet Visibility::items_with_members_of(const TagHead& root) {
    std::vector<ItemSet> members;
    for (const TagId member : reader_.vocabulary.members_of(root.id)) {
        members.push_back(items_with_own_list(member));
    }
    ItemSet items = union_of(std::move(members));
    if (root.state == TagState::Visible) {
        return items;
    }
    if (!viewpoint_.viewer) {
        return nullptr;
    }
    // The index knows which items the viewer has tagged. Only their rows know with what.
    std::vector<ItemNumber> own =
        reader_.index.numbers_in(intersection_of({items, reader_.index.items_tagged_by(*viewpoint_.viewer)}));
    std::erase_if(own, [&](ItemNumber number) {
        return std::ranges::none_of(reader_.items.item(number).taggings(), [&](const Tagging& tagging) {
            return sees(root, tagging) && reader_.vocabulary.root_of(tagging.tag).id == root.id;
        });
    });
    return set_of(std::move(own));
}

std::vector<Visibility::Shown> Visibility::shown_of(const std::vector<Tagging>& taggings) {
    std::vector<Shown> shown;
    shown.reserve(taggings.size());
    for (const bool by_model : {false, true}) {
        for (const Tagging& tagging : taggings) {
            if (tagging.by_model() != by_model) {
                continue;
            }
            const TagHead& root = reader_.vocabulary.root_of(tagging.tag);
            if (!sees(root, tagging)) {
                continue;
            }
            const auto earlier = std::ranges::find(shown, &root, &Shown::root);
            if (earlier == shown.end()) {
                shown.push_back({&root, &tagging});
            } else if (earlier->tagging->by_model() && earlier->tagging->confidence < tagging.confidence) {
                earlier->tagging = &tagging;
            }
        }
    }
    return shown;
}

void Visibility::add_implied(std::vector<Shown>& shown) {
    if (!reader_.implied.any()) {
        return;
    }
    const size_t carried = shown.size();
    std::unordered_set<TagId> met;
    std::ranges::for_each(shown, [&](Shown one) { met.insert(one.root->id); });
    for (size_t i = 0; i < carried; ++i) {
        for (const TagId ancestor : reader_.implied.ancestors_of(shown[i].root->id)) {
            if (met.insert(ancestor).second && reader_.index.is_visible(ancestor)) {
                shown.push_back({&reader_.vocabulary.tag(ancestor), shown[i].tagging});
            }
        }
    }
    std::ranges::sort(std::span(shown).subspan(carried), {},
                      [](Shown one) -> const std::string& { return one.root->slug; });
}

bool Visibility::is_counted_exactly(TagId root) {
    return is_plain(root) && !reader_.implied.counts_concealed(root);
}

bool Visibility::is_plain(TagId root) {
    return !viewpoint_.min_confidence && reader_.vocabulary.is_plain(root);
}

ItemSet Visibility::items_with_any(std::span<const TagId> roots) {
    // The index unites many tags best when it has them together.
    constexpr size_t kMaxFamiliesApart = 16;
    std::vector<TagId> widened;
    if (reader_.implied.any() && roots.size() > kMaxFamiliesApart) {
        std::ranges::copy_if(roots, std::back_inserter(widened),
                             [&](TagId root) { return reader_.index.is_visible(root); });
        widened = reader_.implied.descendants(widened);
        widened.insert(widened.end(), roots.begin(), roots.end());
        sort_unique(widened);
        roots = widened;
    }
    std::vector<TagId> plain;
    std::vector<ItemSet> sets;
    for (const TagId root : roots) {
        pg::check_for_interrupts();
        if (widened.empty() && reader_.implied.is_implied(root)) {
            sets.push_back(items_with(root));
        } else {
            is_plain(root) ? plain.push_back(root) : sets.push_back(items_with_own(root));
        }
    }
    sets.push_back(reader_.index.items_with_any(plain));
    return union_of(std::move(sets));
}

// Of an item with a hidden or pending tag, only the row tells whether it shows another.
ItemSet Visibility::items_with_no_tag() {
    if (with_no_tag_) {
        return *with_no_tag_;
    }
    IndexReader& index = reader_.index;
    std::vector<TagId> concealed;
    for (const TagId tag : index.concealed_tags()) {
        std::ranges::copy(reader_.vocabulary.members_of(tag), std::back_inserter(concealed));
    }
    std::vector<ItemSet> sets = {index.untagged_items()};
    if (const ItemSet doubtful = index.items_with_any(concealed)) {
        sets.push_back(items_passing(
            doubtful, test_of([this](ItemNumber item) {
                pg::check_for_interrupts();
                return std::ranges::none_of(reader_.items.item(item).taggings(), [&](const Tagging& tagging) {
                    return sees(reader_.vocabulary.root_of(tagging.tag), tagging);
                });
            })));
    }
    if (viewpoint_.min_confidence) {
        sets.push_back(index.items_below_confidence(kAnyTag, *viewpoint_.min_confidence));
    }
    return with_no_tag_.emplace(union_of(std::move(sets)));
}

int64_t Visibility::counted_items() {
    return reader_.index.count(reachable({}, {viewpoint_.permit ? restricted() : nullptr}));
}

std::span<const int32_t> Visibility::usage() {
    return usage_ ? *usage_ : usage_.emplace(reader_.index.usage_in(scopes_));
}

int64_t Visibility::most_items_of(TagId root) {
    const int64_t carried = reader_.vocabulary.merges().sum_over_members(root, usage());
    return reader_.implied.any() ? carried + implied_usage().most_items_of(root) : carried;
}

ImpliedUsage& Visibility::implied_usage(ImpliedUsage::Need need) {
    return implied_usage_ ? *implied_usage_ : implied_usage_.emplace(reader_.implied, scopes_, usage(), need);
}

void Visibility::expect_all_counts() {
    if (reader_.implied.any()) {
        implied_usage(ImpliedUsage::Need::All);
    }
}

std::span<const int32_t> Visibility::most_usage() {
    if (!reader_.implied.any()) {
        return usage();
    }
    return most_usage_.empty() ? most_usage_ = implied_usage().added_to_usage() : most_usage_;
}

std::optional<int64_t> Visibility::items_of(TagId root) {
    int64_t items = most_items_of(root);
    const bool is_bound = implied_usage_ && !implied_usage_->is_exact() && reader_.implied.is_implied(root);
    if (items > 0 && (is_bound || !is_counted_exactly(root))) {
        items = reader_.index.count(reachable({items_with(root)}, {restricted()}));
        if (is_bound) {
            implied_usage_->note_count_of(root);
        }
    }
    if (items > 0) {
        return items;
    }
    if (!listed_) {
        listed_.emplace(reader_.index.listed_tags());
    }
    const bool listed = listed_->contains(root) && reader_.vocabulary.tag(root).state == TagState::Visible;
    return listed ? std::optional<int64_t>(0) : std::nullopt;
}

}  // namespace tagging
