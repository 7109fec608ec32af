#include "service/read/matches.h"

#include <map>

#include "core/base/sorting.h"
#include "service/access/keys.h"

namespace tagging {
namespace {

constexpr size_t kMaxItemTypes = 10000;

// The items in all of `required` and none of `excluded`. Nothing required means every item, which is left
// for the scopes to supply: so a NOT costs no pass over all items.
struct Conjunction {
    std::vector<ItemSet> required;
    std::vector<ItemSet> excluded;

    std::vector<TagId> excluded_tags;  // roots, which the index unites best when it has them together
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
            case Query::Kind::Name:
                into.required.push_back(items_with(vocabulary_.find_id(query.identity, query.spelling)));
                break;
            case Query::Kind::Prefix:
                into.required.push_back(items_with_prefix(Prefix::of_typed(query.spelling)));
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
        } else if (const TagId root = vocabulary_.find_id(query.identity, query.spelling); root != 0) {
            into.excluded_tags.push_back(root);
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

    // These two work out a term once, however often the query repeats it.
    ItemSet items_with(TagId root) {
        const auto [place, is_new] = by_root_.try_emplace(root);
        if (is_new && root != 0) {
            place->second = visibility_.items_with(root);
        }
        return place->second;
    }

    ItemSet items_with_prefix(const Prefix& prefix) {
        const auto [place, is_new] = by_prefix_.try_emplace(prefix);
        if (is_new) {
            place->second = visibility_.items_with_any(vocabulary_.with_prefix(prefix));
        }
        return place->second;
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    std::map<TagId, ItemSet> by_root_;
    std::map<Prefix, ItemSet> by_prefix_;
};

void collect_named(Vocabulary& vocabulary, const Query& query, std::vector<TagId>& roots) {
    if (query.kind == Query::Kind::Name) {
        roots.push_back(vocabulary.find_id(query.identity, query.spelling));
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
        pg::Texts distinct = *filter.item_types;
        sort_unique(distinct);
        std::vector<ItemSet> types;
        for (const std::optional<std::string_view>& type : distinct) {
            types.push_back(type ? visibility.reader().index.items_of_type(*type) : nullptr);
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
