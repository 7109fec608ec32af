#include "model/matches.h"

#include "model/keys.h"
#include "storage/entries.h"

namespace tagging {
namespace {

constexpr size_t kMaxItemTypes = 10000;

// The items in all of `required` and none of `excluded`. Nothing required means every item, which is left
// for the scopes to supply: so a NOT costs no pass over all items.
struct Conjunction {
    std::vector<ItemSet> required;
    std::vector<ItemSet> excluded;

    static Conjunction of(ItemSet set) { return {{std::move(set)}, {}}; }

    Conjunction negated() && {
        if (required.empty()) {
            return of(union_of(std::move(excluded)));
        }
        return {{}, {intersection_of(std::move(required), std::move(excluded))}};
    }

    void include(Conjunction other) {
        std::ranges::move(other.required, std::back_inserter(required));
        std::ranges::move(other.excluded, std::back_inserter(excluded));
    }
};

class Planner {
  public:
    explicit Planner(Visibility& visibility)
        : visibility_(visibility), vocabulary_(visibility.reader().vocabulary) {}

    Conjunction plan(const Query& query) {
        pg::check_for_interrupts();
        Conjunction all;
        switch (query.kind) {
            case Query::Kind::Name: {
                const TagHead* root = vocabulary_.find(query.identity, query.spelling);
                return Conjunction::of(root != nullptr ? visibility_.items_with(*root) : nullptr);
            }
            case Query::Kind::Prefix:
                return Conjunction::of(items_with_prefix(query.identity));
            case Query::Kind::All:
                return all;
            case Query::Kind::Not:
                return plan(query.children.front()).negated();
            case Query::Kind::And:
                for (const Query& child : query.children) {
                    all.include(plan(child));
                }
                return all;
            case Query::Kind::Or:
                for (const Query& child : query.children) {
                    all.include(plan(child).negated());
                }
                return std::move(all).negated();
        }
        return all;
    }

  private:
    // A query that repeats a wide prefix must not pay for it each time.
    ItemSet items_with_prefix(const std::string& prefix) {
        const auto [place, is_new] = by_prefix_.try_emplace(prefix);
        if (is_new) {
            std::vector<ItemSet> sets;
            for (const TagId root : vocabulary_.with_prefix(prefix)) {
                sets.push_back(visibility_.items_with(vocabulary_.tag(root)));
            }
            place->second = union_of(std::move(sets));
        }
        return place->second;
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    TextMap<ItemSet> by_prefix_;
};

ItemSet items_of_type(Reader& reader, std::string_view type) {
    if (type_has_list(type)) {
        return reader.index.items(list_key(ListKind::Type, type));
    }
    // A semicolon is the byte after a colon.
    std::vector<ItemNumber> items;
    reader.store.scan<ItemHead>(
        pg::Where(ItemHead::kByKey).is(reader.tenant.id).from(concat(type, ":")).before(concat(type, ";")),
        [&](const ItemHead& item) { items.push_back(item.number); });
    std::ranges::sort(items);
    return set_of(std::move(items));
}

void collect_named(Vocabulary& vocabulary, const Query& query, std::vector<TagId>& roots) {
    if (query.kind == Query::Kind::Name) {
        if (const TagHead* root = vocabulary.find(query.identity, query.spelling)) {
            roots.push_back(root->id);
        }
    }
    for (const Query& child : query.children) {
        collect_named(vocabulary, child, roots);
    }
}

}  // namespace

ItemSet reachable_matches(Visibility& visibility, const Filter& filter) {
    Conjunction matches = Planner(visibility).plan(filter.query);
    if (filter.item_types) {
        check_count(filter.item_types->size(), kMaxItemTypes, "item types in one call");
        std::vector<ItemSet> types;
        for (const std::optional<std::string_view>& type : *filter.item_types) {
            types.push_back(type ? items_of_type(visibility.reader(), *type) : nullptr);
        }
        matches.required.push_back(union_of(std::move(types)));
    }
    return visibility.reachable(std::move(matches.required), std::move(matches.excluded));
}

std::vector<TagId> tags_named_in(Vocabulary& vocabulary, const Query& query) {
    std::vector<TagId> roots;
    collect_named(vocabulary, query, roots);
    std::ranges::sort(roots);
    return roots;
}

}  // namespace tagging
