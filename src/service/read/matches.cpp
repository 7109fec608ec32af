#include "service/read/matches.h"

#include "core/base/sorting.h"
#include "service/access/keys.h"
#include "service/fields/definitions.h"

namespace tagging {
namespace {

constexpr size_t kMaxItemTypes = 10000;
constexpr size_t kMaxKeysAmong = 1000000;

ItemSet items_of_types(Reader& reader, pg::Texts types) {
    sort_unique(types);
    std::vector<ItemSet> sets;
    for (const std::optional<std::string_view>& type : types) {
        sets.push_back(type ? reader.index.fields().items_of_type(*type) : nullptr);
    }
    return union_of(std::move(sets));
}

ItemSet tested(ItemSet set, std::vector<ItemTest> tests) {
    return tests.empty() ? std::move(set) : items_passing(std::move(set), all_of(std::move(tests)));
}

void collect_top_level(const Query& query, std::vector<const Query*>& conditions) {
    if (query.kind != Query::Kind::And) {
        return conditions.push_back(&query);
    }
    for (const Query& child : query.children) {
        collect_top_level(child, conditions);
    }
}

}  // namespace

std::vector<Filter> Selection::checked_filters(const FindField& find_field) const {
    check_count(item_types ? item_types->size() : 0, kMaxItemTypes, "item types in one call");
    check_count(among ? among->size() : 0, kMaxKeysAmong, "keys in \"among\"");
    return filter ? parse_filter(*filter, find_field) : std::vector<Filter>();
}

Matcher::Matcher(Visibility& visibility, const Selection& selection)
    : visibility_(visibility),
      vocabulary_(visibility.reader().vocabulary),
      selection_(selection),
      filters_(selection.checked_filters(field_finder(visibility.reader()))) {
    Reader& reader = visibility.reader();
    for (const Filter& filter : filters_) {
        filter_plans_.push_back(plan_filter(reader, filter));
    }
    if (selection.item_types) {
        filter_plans_.push_back({{items_of_types(reader, *selection.item_types)}});
    }
    if (selection.among) {
        filter_plans_.push_back({{items_with_keys(reader, *selection.among)}});
    }
}

ItemSet Matcher::matches_of(Conjunction conjunction, FieldId ignored_field) {
    for (size_t i = 0; i < filter_plans_.size(); ++i) {
        if (ignored_field == 0 || i >= filters_.size() || filters_[i].field != ignored_field) {
            conjunction.add(filter_plans_[i]);
        }
    }
    return tested(visibility_.reachable(std::move(conjunction.required), std::move(conjunction.excluded)),
                  std::move(conjunction.tests));
}

std::optional<ItemSet> Matcher::matches_for_any(FieldId field) {
    if (std::ranges::count(filters_, field, &Filter::field) == 0) {
        return std::nullopt;
    }
    return matches_of(plan(selection_.query), field);
}

std::optional<ItemSet> Matcher::matches_for_any(const Prefix& prefix) {
    std::vector<const Query*> conditions;
    collect_top_level(selection_.query, conditions);
    if (std::erase_if(conditions, [&](const Query* condition) { return is_about(prefix, *condition); }) ==
        0) {
        return std::nullopt;
    }
    Conjunction others;
    for (const Query* condition : conditions) {
        others.add(plan(*condition));
    }
    return matches_of(std::move(others), 0);
}

// A name that leads to no tag the caller sees is judged by its spelling, so the answer tells of no such tag.
bool Matcher::is_about(const Prefix& prefix, const Query& query) {
    if (query.kind == Query::Kind::Name) {
        const TagId root = root_named(query);
        if (root != 0 && visibility_.items_of(root)) {
            const TagHead& tag = vocabulary_.tag(root);
            return prefix.matches(tag.slug, tag.name);
        }
        return prefix.matches(query.slug, query.spelling);
    }
    if (query.kind == Query::Kind::Prefix) {
        return Prefix::of_typed(query.spelling) == prefix || prefix.matches(query.slug, query.spelling);
    }
    return query.kind != Query::Kind::All &&
           std::ranges::all_of(query.children, [&](const Query& child) { return is_about(prefix, child); });
}

ValueRange Matcher::range_of(FieldId field) const {
    ValueRange range;
    for (const Filter& filter : filters_) {
        if (filter.kind == Filter::Kind::Numbers && filter.field == field && !filter.numbers.empty()) {
            range = {std::max(range.low, filter.numbers.front().low),
                     std::min(range.high, filter.numbers.back().high)};
        }
    }
    return range;
}

std::vector<TagId> Matcher::named_tags() {
    sort_unique(named_);
    return named_;
}

// Excluded tags are kept apart to the end, since the index unites them best when it has them together.
Conjunction Matcher::plan(const Query& query) {
    Conjunction all;
    std::vector<TagId> excluded_tags;
    require(query, all, excluded_tags);
    all.excluded.push_back(visibility_.items_with_any(excluded_tags));
    return all;
}

void Matcher::require(const Query& query, Conjunction& into, std::vector<TagId>& excluded_tags) {
    pg::check_for_interrupts();
    Conjunction none_of;
    std::vector<TagId> none_of_tags;
    switch (query.kind) {
        case Query::Kind::Name:
            into.required.push_back(items_with(root_named(query)));
            break;
        case Query::Kind::Prefix:
            into.required.push_back(items_with_prefix(Prefix::of_typed(query.spelling)));
            break;
        case Query::Kind::All:
            break;
        case Query::Kind::Not:
            is_untagged(query) ? into.required.push_back(visibility_.items_with_no_tag())
                               : exclude(query.children.front(), into, excluded_tags);
            break;
        case Query::Kind::And:
            for (const Query& child : query.children) {
                require(child, into, excluded_tags);
            }
            break;
        case Query::Kind::Or:
            exclude(query, none_of, none_of_tags);
            none_of.excluded.push_back(visibility_.items_with_any(none_of_tags));
            into.add_negation_of(std::move(none_of));
            break;
    }
}

void Matcher::exclude(const Query& query, Conjunction& into, std::vector<TagId>& excluded_tags) {
    if (query.kind == Query::Kind::Or) {
        for (const Query& child : query.children) {
            exclude(child, into, excluded_tags);
        }
    } else if (query.kind != Query::Kind::Name) {
        into.add_negation_of(plan(query));
    } else if (const TagId root = root_named(query); root != 0) {
        excluded_tags.push_back(root);
    }
}

TagId Matcher::root_named(const Query& name) {
    return named_.emplace_back(vocabulary_.find_id(name.identity, name.spelling));
}

ItemSet Matcher::items_with(TagId root) {
    const auto [place, is_new] = by_root_.try_emplace(root);
    if (is_new && root != 0) {
        place->second = visibility_.items_with(root);
    }
    return place->second;
}

ItemSet Matcher::items_with_prefix(const Prefix& prefix) {
    const auto [place, is_new] = by_prefix_.try_emplace(prefix);
    if (is_new) {
        place->second = visibility_.items_with_any(vocabulary_.with_prefix(prefix));
    }
    return place->second;
}

ItemSet items_with_keys(Reader& reader, const pg::Texts& keys) {
    UnionBuilder items;
    for (const std::optional<std::string_view>& key : keys) {
        pg::check_for_interrupts();
        if (const auto item = key ? reader.items.find_head(*key) : std::nullopt) {
            items.add(item->number);
        }
    }
    return std::move(items).finish();
}

ItemSet narrowed(ItemSet set, Conjunction conjunction) {
    conjunction.required.push_back(std::move(set));
    return tested(intersection_of(std::move(conjunction.required), std::move(conjunction.excluded)),
                  std::move(conjunction.tests));
}

void check_for_missing_tenant(std::string_view tenant, const Selection& selection,
                              const Viewpoint& viewpoint) {
    viewpoint.scopes.check();
    pg::Store store(pg::Access::Read);
    std::ignore = selection.checked_filters(
        [&](std::string_view name) { return field_named(store, missing_tenant(tenant), name); });
    store.close();
}

FindField field_finder(Reader& reader) {
    return [&reader](std::string_view name) { return field_named(reader.store, reader.tenant, name); };
}

}  // namespace tagging
