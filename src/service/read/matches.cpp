#include "service/read/matches.h"

#include <map>

#include "service/access/keys.h"
#include "storage/index/entries.h"

namespace tagging {
namespace {

constexpr size_t kMaxItemTypes = 10000;

// The items in all of `required` and none of `excluded`. Nothing required means every item, which is left
// for the scopes to supply: so a NOT costs no pass over all items.
struct Conjunction {
    std::vector<ItemSet> required;
    std::vector<ItemSet> excluded;

    std::vector<TagId> excluded_tags;  // plain ones, which the index unites best when it has them together
};

class Planner {
  public:
    explicit Planner(Visibility& visibility)
        : visibility_(visibility), vocabulary_(visibility.reader().vocabulary) {}

    Conjunction plan(const Query& query) {
        Conjunction all;
        require(query, all);
        return with_tags_united(std::move(all));
    }

  private:
    void require(const Query& query, Conjunction& into) {
        pg::check_for_interrupts();
        Conjunction none_of;
        switch (query.kind) {
            case Query::Kind::Name: {
                const TagHead* root = vocabulary_.find(query.identity, query.spelling);
                into.required.push_back(root != nullptr ? visibility_.items_with(*root) : nullptr);
                break;
            }
            case Query::Kind::Prefix:
                into.required.push_back(items_with_prefix(Prefix::of_slug(query.slug)));
                break;
            case Query::Kind::All:
                break;
            case Query::Kind::Not:
                exclude(query.children.front(), into);
                break;
            case Query::Kind::And:
                for (const Query& child : query.children) {
                    require(child, into);
                }
                break;
            case Query::Kind::Or:
                exclude(query, none_of);
                negate(with_tags_united(std::move(none_of)), into);
                break;
        }
    }

    void exclude(const Query& query, Conjunction& into) {
        if (query.kind == Query::Kind::Or) {
            for (const Query& child : query.children) {
                exclude(child, into);
            }
        } else if (query.kind != Query::Kind::Name) {
            negate(plan(query), into);
        } else if (const TagId plain = vocabulary_.find_plain(query.identity, query.spelling); plain != 0) {
            into.excluded_tags.push_back(plain);
        } else if (const TagHead* root = vocabulary_.find(query.identity, query.spelling)) {
            into.excluded.push_back(visibility_.items_with(*root));
        }
    }

    static void negate(Conjunction operand, Conjunction& into) {
        if (operand.required.empty()) {
            into.required.push_back(union_of(std::move(operand.excluded)));
        } else {
            into.excluded.push_back(
                intersection_of(std::move(operand.required), std::move(operand.excluded)));
        }
    }

    Conjunction with_tags_united(Conjunction conjunction) {
        conjunction.excluded.push_back(
            visibility_.items_with_any(std::exchange(conjunction.excluded_tags, {})));
        return conjunction;
    }

    // A query that repeats a wide prefix must not pay for it each time.
    ItemSet items_with_prefix(const Prefix& prefix) {
        const auto [place, is_new] = by_prefix_.try_emplace(prefix);
        if (is_new) {
            const KnownVocabulary::Expansion& expansion = vocabulary_.expansion_of(prefix);
            std::vector<ItemSet> sets = {visibility_.items_with_any(expansion.plain)};
            for (const TagId root : expansion.others) {
                sets.push_back(visibility_.items_with(vocabulary_.tag(root)));
            }
            place->second = union_of(std::move(sets));
        }
        return place->second;
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    std::map<Prefix, ItemSet> by_prefix_;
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
