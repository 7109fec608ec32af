// The entry points of sql/service/44_view_tables.sql and 45_views.sql.
#include "api/arguments.h"
#include "pg/conditions.h"
#include "service/read/seen_names.h"
#include "service/views/view_tables.h"

namespace tagging {

namespace {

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

}  // namespace

TAGGING_FUNCTION(view_wrapper) {
    return pg::foreign_data_wrapper(view_tables());
}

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

}  // namespace tagging
