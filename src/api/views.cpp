// The entry points of sql/service/45_views.sql.
#include "api/arguments.h"
#include "pg/conditions.h"
#include "service/fields/values.h"
#include "service/read/seen_names.h"
#include "service/read/taggings.h"

namespace tagging {

namespace {

// The taggings of this many items fit in the default work_mem.
constexpr size_t kBatchBytes = 1024 * sizeof(uint32_t);

void add_taggings(pg::Rows& rows, Reader& reader, const Item& item) {
    const auto scope = scope_or_null(item.scope);
    const std::vector<Tagging> taggings = taggings_by_root(reader.vocabulary, item.taggings());
    for (const Tagging& tagging : taggings) {
        const TagHead& root = reader.vocabulary.tag(tagging.tag);
        // A rename or a merge can have made a stored spelling the tag's name.
        const std::string_view typed = spelling_of(root, tagging);
        rows.add(item.key, root.slug, root.name, scope, item.restricted,
                 kSourceNames[static_cast<size_t>(tagging.source)], tagging.confidence,
                 state_name(root, tagging), tagging.actor, tagging.added_at, item.created_at,
                 is_same_spelling(typed, root.name) ? std::nullopt : std::optional(typed));
    }
    if (taggings.empty()) {
        constexpr std::nullopt_t kNull = std::nullopt;
        rows.add(item.key, kNull, kNull, scope, item.restricted, kNull, kNull, kNull, kNull, kNull,
                 item.created_at, kNull);
    }
}

void add_item_tags(pg::Rows& rows, Visibility& anyone, const Item& item) {
    const std::vector<Tagging> taggings = item.taggings();
    for (const auto [root, tagging] : anyone.shown_of(taggings)) {
        rows.add(item.key, root->slug, root->name, scope_or_null(item.scope), tagging->added_at);
    }
}

// For a function that takes (tenant, slugs). `add` is given each root.
template <typename Add>
Datum rows_of_roots(FunctionCallInfo fcinfo, Add add) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    pg::Rows rows(fcinfo);
    read_tenant(tenant, Right::Inspect, [&](Reader& reader) {
        reader.tags.for_each_root(arguments.optional<pg::Texts>(),
                                  [&](const Tag& root) { add(rows, reader, root); });
    });
    return rows.finish();
}

// For a function that takes (tenant, batch). `add` is given each item.
template <typename Add>
Datum rows_of_batch(FunctionCallInfo fcinfo, Add add) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto batch = arguments.required<std::string_view>("batch");
    pg::Rows rows(fcinfo);
    read_tenant(tenant, Right::Inspect, [&](Reader& reader) {
        for (size_t at = 0; at + sizeof(uint32_t) <= batch.size(); at += sizeof(uint32_t)) {
            const auto number = static_cast<ItemNumber>(big_endian_at<uint32_t>(batch, at));
            add(rows, reader, reader.items.item(number));
        }
    });
    return rows.finish();
}

}  // namespace

TAGGING_FUNCTION(pass_conditions) {
    const auto* request = reinterpret_cast<const SupportRequestSimplify*>(PG_GETARG_POINTER(0));
    PG_RETURN_POINTER(IsA(request, SupportRequestSimplify) ? pg::pass_conditions_as_arguments(*request)
                                                           : nullptr);
}

TAGGING_FUNCTION(tenant_rows) {
    require_right_on_some_tenant(Right::Inspect);
    pg::Rows rows(fcinfo);
    pg::Store store(pg::Access::Read);
    inspect_tenants(store, pg::Arguments(fcinfo).optional<pg::Texts>(), [&](const Tenant& tenant) {
        rows.add(tenant.name, tenant.created_at, tenant.uses_scopes);
    });
    store.close();
    return rows.finish();
}

TAGGING_FUNCTION(tag_rows) {
    return rows_of_roots(fcinfo, [](pg::Rows& rows, Reader& /*reader*/, const Tag& root) {
        rows.add(root.id, root.slug, root.name, root.description, root.color, state_name(root), root.archived,
                 root.listed, root.created_by, root.created_at);
    });
}

TAGGING_FUNCTION(synonym_rows) {
    return rows_of_roots(fcinfo, [](pg::Rows& rows, Reader& reader, const Tag& root) {
        for (const Name& name : names_of_members(reader, root.id)) {
            if (name.is_synonym || name.tag != root.id) {
                rows.add(name.spelling, root.slug, root.name, !name.pin.empty());
            }
        }
    });
}

TAGGING_FUNCTION(implication_rows) {
    return rows_of_roots(fcinfo, [](pg::Rows& rows, Reader& reader, const Tag& root) {
        for (const TagId implied : reader.implied.neighbours(root.id, Link::Implied)) {
            rows.add(root.slug, reader.vocabulary.tag(implied).slug);
        }
    });
}

TAGGING_FUNCTION(merge_rows) {
    pg::Rows rows(fcinfo);
    read_tenant(ServiceArguments(fcinfo).tenant(), Right::Inspect, [&](Reader& reader) {
        for (const Merge& merge : reader.merges.in_force()) {
            if (merge.state == MergeState::Open) {
                rows.add(merge.id, reader.vocabulary.tag(merge.from).slug,
                         reader.vocabulary.tag(merge.into).slug, merge.merged_at);
            }
        }
    });
    return rows.finish();
}

TAGGING_FUNCTION(count_carriers) {
    ServiceArguments arguments(fcinfo);
    int64_t count = 0;
    read_tenant(arguments.tenant(), Right::Inspect, [&](Reader& reader) {
        count = reader.index.count(carriers_of(reader, arguments.required<TagId>("root")));
    });
    PG_RETURN_INT64(count);
}

TAGGING_FUNCTION(item_batches) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto keys = arguments.optional<pg::Texts>();
    const auto slugs = arguments.optional<pg::Texts>();
    pg::Rows rows(fcinfo);
    std::string batch;
    read_tenant(tenant, Right::Inspect, [&](Reader& reader) {
        reader.index.ascend(items_matching(reader, keys, slugs), 0, [&](ItemNumber number) {
            put_big_endian(batch, static_cast<uint32_t>(number));
            if (batch.size() == kBatchBytes) {
                rows.add(std::exchange(batch, {}));
            }
            return true;
        });
    });
    if (!batch.empty()) {
        rows.add(batch);
    }
    return rows.finish();
}

TAGGING_FUNCTION(items_in) {
    return rows_of_batch(fcinfo, [](pg::Rows& rows, Reader& reader, const Item& item) {
        rows.add(item.key, scope_or_null(item.scope), item.restricted, item.created_at,
                 json_of_values(unpack_fields(reader.tenant.packed_fields), item.packed_values).text());
    });
}

TAGGING_FUNCTION(item_tag_rows) {
    const Viewpoint viewpoint{SeenScopes(std::nullopt)};
    std::optional<Visibility> anyone;
    return rows_of_batch(fcinfo, [&](pg::Rows& rows, Reader& reader, const Item& item) {
        add_item_tags(rows, anyone ? *anyone : anyone.emplace(reader, viewpoint), item);
    });
}

TAGGING_FUNCTION(tagging_rows) {
    return rows_of_batch(fcinfo, add_taggings);
}

}  // namespace tagging
