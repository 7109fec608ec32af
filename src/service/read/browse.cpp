#include "service/read/browse.h"

#include "pg/json_builder.h"
#include "service/fields/values.h"
#include "service/read/facets.h"
#include "service/read/field_values.h"

namespace tagging {
namespace {

constexpr size_t kUsualFacets = 20;

// One more row shows whether there is a next page.
Paging with_one_more(Paging paging) {
    paging.max_rows += paging.max_rows < SIZE_MAX ? 1 : 0;
    return paging;
}

using JsonValue = pg::JsonBuilder::Value;

class PageJson : public pg::JsonBuilder {
  public:
    JsonValue of_items(Visibility& visibility, std::span<const Cursor> places) {
        std::vector<ItemNumber> numbers(places.size());
        std::ranges::transform(places, numbers.begin(), &Cursor::item);
        std::ranges::sort(numbers);
        std::vector<Item> rows;
        rows.reserve(numbers.size());
        std::vector<const Item*> items;
        visibility.reader().items.for_each_of(numbers, [&](const Item& item) {
            items.push_back(&rows.emplace_back(item));
            return true;
        });
        visibility.reader().vocabulary.expect_tags_of(items);
        return array(places, [&](const Cursor& place) {
            return of_item(visibility, *std::ranges::lower_bound(rows, place.item, {}, &Item::number));
        });
    }

    JsonValue of_item(Visibility& visibility, const Item& item) {
        pg::check_for_interrupts();
        // A damaged index must not show an item from another scope.
        if (!visibility.reaches(item)) {
            fail_on_corrupt_index();
        }
        const std::vector<Tagging> taggings = item.taggings();
        const JsonValue tags = array(visibility.shown_of(taggings), [&](Visibility::Shown shown) {
            return object({{"tag", of(shown.root->slug)}, {"name", of(shown.root->name)}});
        });
        return object({{"item", of(item.key)}, {"tags", tags}, {"item_id", of(item_id_of(item.key))}});
    }

    JsonValue of_tags(const std::vector<CountedTag>& tags) {
        return array(tags, [&](CountedTag one) {
            return object(
                {{"tag", of(one.tag->slug)}, {"name", of(one.tag->name)}, {"items", of(one.items)}});
        });
    }

    JsonValue of_values(FieldType type, const std::vector<CountedValue>& values) {
        return array(values, [&](const CountedValue& one) {
            const JsonValue value = std::visit([this](const auto& scalar) { return this->of(scalar); },
                                               json_scalar_of(type, one.value));
            return object({{"items", of(one.items)}, {"value", value}});
        });
    }
};

}  // namespace

Browse::Browse(const Selection& selection, Paging paging, size_t max_facets, const pg::Texts& facet_by,
               const FindField& find_field)
    : selection_(selection),
      max_rows_(paging.max_rows),
      search_(with_one_more(paging), selection.query, find_field),
      max_facets_(max_facets) {
    constexpr size_t kMaxGroups = 100;
    check_count(facet_by.size(), kMaxGroups, "entries in \"facet_by\"");
    for (const std::optional<std::string_view>& name : facet_by) {
        if (!name || is_blank(*name) || std::ranges::count(groups_, *name, &Group::name) > 0) {
            continue;
        }
        Group& group = groups_.emplace_back(Group{*name, {}, {}});
        try {
            group.field = find_field(trim_name(*name));
        } catch (Error& error) {
            group.prefix = Prefix::of_typed(*name);
            if (error.state != sqlstate::kBadArgument || !group.prefix.ends_in_separator()) {
                error.hint =
                    R"(An entry of "facet_by" is a field, or a tag prefix with its separator, as in "priority:".)";
                throw;
            }
        }
        if (group.field && group.field->type == FieldType::Tsvector) {
            throw Error(sqlstate::kBadArgument,
                        concat("cannot count by field ", in_quotes(group.field->name), " of type tsvector"));
        }
    }
}

pg::Raw Browse::run(Visibility* visibility) const {
    PageJson json;
    std::vector<Cursor> places;
    int64_t total = 0;
    std::vector<CountedTag> top_tags;
    std::vector<PageJson::Entry> groups;
    for (const Group& group : groups_) {
        groups.emplace_back(group.name, json.of_tags({}));
    }
    if (visibility != nullptr) {
        Reader& reader = visibility->reader();
        const auto seen = [&](const ItemSet& reachable) {
            return remembered(visibility->permitted(reachable), chunk_of(reader.index.highest_item()));
        };
        Matcher matcher(*visibility, selection_);
        const ItemSet matches = seen(matcher.matches());
        total = reader.index.count(matches);
        places = search_.places(*visibility, matcher, total > 0 ? matches : nullptr);

        // Someone who wants no facets may still want groups.
        const size_t max_in_group = max_facets_ > 0 ? max_facets_ : kUsualFacets;
        Facets facets(*visibility, matches);
        top_tags = facets.top({}, max_facets_, matcher.named_tags());
        for (size_t i = 0; i < groups_.size(); ++i) {
            const auto& [name, field, prefix] = groups_[i];
            const auto wider = field ? matcher.matches_for_any(field->id) : matcher.matches_for_any(prefix);
            if (field) {
                groups[i].second = json.of_values(
                    field->type, top_values(reader, wider ? seen(*wider) : matches, *field, max_in_group));
            } else {
                groups[i].second =
                    json.of_tags(wider ? Facets(*visibility, seen(*wider)).top(prefix, max_in_group)
                                       : facets.top(prefix, max_in_group));
            }
        }
    }
    std::optional<std::string> next;
    if (places.size() > max_rows_) {
        places.pop_back();
        next = places.empty() ? next : search_.cursor_for(places.back());
    }
    const JsonValue items = visibility != nullptr ? json.of_items(*visibility, places) : json.of_tags({});
    return PageJson::jsonb_of(json.object({{"items", items},
                                           {"total", PageJson::of(total)},
                                           {"next", json.of(next)},
                                           {"facets", json.of_tags(top_tags)},
                                           {"groups", json.object(groups)}}));
}

}  // namespace tagging
