#include "service/read/browse.h"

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

JsonObject json_of(const TagHead& tag) {
    JsonObject object;
    object.add("tag", tag.slug).add("name", tag.name);
    return object;
}

JsonObject json_of(Visibility& visibility, const ItemSummary& item) {
    std::vector<JsonObject> tags;
    const std::vector<Tagging> taggings = visibility.reader().items.item(item.number).taggings();
    for (const Visibility::Shown shown : visibility.shown_of(taggings)) {
        tags.push_back(json_of(*shown.root));
    }
    JsonObject object;
    object.add("item", item.key).add("item_id", item_id_of(item.key)).add("tags", tags);
    return object;
}

std::vector<JsonObject> json_of(const std::vector<CountedTag>& tags) {
    std::vector<JsonObject> objects;
    for (const auto [tag, items] : tags) {
        objects.emplace_back(json_of(*tag)).add("items", items);
    }
    return objects;
}

std::vector<JsonObject> json_of(const Field& field, const std::vector<CountedValue>& values) {
    std::vector<JsonObject> objects;
    for (const auto& [value, items] : values) {
        add_value(objects.emplace_back(), "value", field.type, value);
        objects.back().add("items", items);
    }
    return objects;
}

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

JsonObject Browse::run(Visibility* visibility) const {
    std::vector<JsonObject> items;
    int64_t total = 0;
    std::optional<std::string> next;
    std::vector<JsonObject> top_tags;
    std::vector<std::vector<JsonObject>> counted(groups_.size());
    if (visibility != nullptr) {
        Reader& reader = visibility->reader();
        const auto seen = [&](const ItemSet& reachable) {
            return remembered(visibility->permitted(reachable));
        };
        Matcher matcher(*visibility, selection_);
        const ItemSet matches = seen(matcher.matches());
        total = reader.index.count(matches);

        std::optional<std::string> last_cursor;
        search_.run(*visibility, matcher, total > 0 ? matches : nullptr, Search::Permitted::Already,
                    [&](const ItemSummary& item, std::string_view cursor) {
                        if (items.size() == max_rows_) {
                            next = last_cursor;
                        } else {
                            items.push_back(json_of(*visibility, item));
                            last_cursor = cursor;
                        }
                    });

        // Someone who wants no facets may still want groups.
        const size_t max_in_group = max_facets_ > 0 ? max_facets_ : kUsualFacets;
        Facets facets(*visibility, matches);
        top_tags = json_of(facets.top({}, max_facets_, matcher.named_tags()));
        for (size_t i = 0; i < groups_.size(); ++i) {
            const auto& [name, field, prefix] = groups_[i];
            const auto wider = field ? matcher.matches_for_any(field->id) : matcher.matches_for_any(prefix);
            if (field) {
                counted[i] =
                    json_of(*field, top_values(reader, wider ? seen(*wider) : matches, *field, max_in_group));
            } else {
                counted[i] = json_of(wider ? Facets(*visibility, seen(*wider)).top(prefix, max_in_group)
                                           : facets.top(prefix, max_in_group));
            }
        }
    }
    JsonObject groups;
    for (size_t i = 0; i < groups_.size(); ++i) {
        groups.add(groups_[i].name, counted[i]);
    }
    JsonObject page;
    page.add("items", items)
        .add("total", total)
        .add("next", next)
        .add("facets", top_tags)
        .add("groups", groups);
    return page;
}

}  // namespace tagging
