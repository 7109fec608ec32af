#include "service/views/view_tables.h"

#include "service/views/item_scan.h"
#include "service/views/tag_scan.h"

namespace tagging {
namespace {

using pg::ForeignColumn;
using pg::Lookup;

// As sql/service/44_view_tables.sql has them.
constexpr ForeignColumn kTenantInView{view_column::kTenant, "tenant", TEXTOID, Lookup::Part};
constexpr ForeignColumn kItemInView{view_column::kItem, "item", TEXTOID, Lookup::Key};
constexpr ForeignColumn kTagInView{view_column::kTag, "tag", TEXTOID, Lookup::Shared};
constexpr ForeignColumn kNameInView{view_column::kName, "name", TEXTOID, Lookup::List};
constexpr ForeignColumn kScopeInView{view_column::kScope, "scope", TEXTOID, Lookup::List};
constexpr ForeignColumn kRestrictedInView{view_column::kRestricted, "restricted", BOOLOID};
constexpr ForeignColumn kAddedAtInView{view_column::kTime, "added_at", TIMESTAMPTZOID, Lookup::Time};

constexpr auto kTaggingColumns = std::to_array<ForeignColumn>({
    kTenantInView,
    kItemInView,
    kTagInView,
    kNameInView,
    kScopeInView,
    kRestrictedInView,
    {view_column::kSource, "source", TEXTOID, Lookup::Test},
    {view_column::kConfidence, "confidence", FLOAT8OID},
    {view_column::kState, "state", TEXTOID, Lookup::Test, wants_suggestions},
    {view_column::kActor, "added_by", TEXTOID, Lookup::List},
    kAddedAtInView,
    {view_column::kItemCreatedAt, "item_created_at", TIMESTAMPTZOID},
    {view_column::kSpelling, "spelling"},
});

constexpr std::array kItemTagColumns = {kTenantInView, kItemInView,  kTagInView,
                                        kNameInView,   kScopeInView, kAddedAtInView};

constexpr auto kItemColumns = std::to_array<ForeignColumn>({
    kTenantInView,
    kItemInView,
    {view_column::kItemType, "item_type", TEXTOID, Lookup::List},
    {view_column::kItemId, "item_id", TEXTOID, Lookup::List,
     [](const pg::ScanRequest& request) { return request.wanted[view_column::kItemType].texts.has_value(); }},
    kScopeInView,
    kRestrictedInView,
    {view_column::kTime, "created_at", TIMESTAMPTZOID, Lookup::Time},
    {view_column::kFields, "fields"},
});

constexpr auto kTagColumns = std::to_array<ForeignColumn>({
    kTenantInView,
    {view_column::kTagId, "tag_id", INT8OID, Lookup::Number},
    {view_column::kTag, "tag", TEXTOID, Lookup::List},
    kNameInView,
    {view_column::kDescription, "description"},
    {view_column::kColor, "color"},
    {view_column::kState, "state", TEXTOID, Lookup::Test},
    {view_column::kArchived, "archived", BOOLOID},
    {view_column::kListed, "listed", BOOLOID},
    {view_column::kActor, "created_by"},
    {view_column::kTime, "created_at", TIMESTAMPTZOID},
    {view_column::kCarriers, "items", INT8OID},
});

void inspect_wanted_tenants(pg::Store& store, const pg::ScanRequest& request, auto visit) {
    const auto& names = request.wanted[view_column::kTenant].texts;
    inspect_tenants(store, names ? std::optional(pg::Texts(names->begin(), names->end())) : std::nullopt,
                    visit);
}

std::vector<std::string> tenants_to_scan(const pg::ScanRequest& request) {
    require_right_on_some_tenant(Right::Inspect);
    std::vector<std::string> names;
    pg::Store store(pg::Access::Read);
    inspect_wanted_tenants(store, request, [&](const Tenant& tenant) { names.push_back(tenant.name); });
    store.close();
    return names;
}

// Looks closely at the largest few of the tenants that the role may inspect, and scales that up to all.
pg::TableEstimate estimate_tenants(const pg::ScanRequest& request,
                                   const std::function<pg::TableEstimate(Reader&)>& estimate_one) {
    constexpr size_t kMostMeasured = 256;
    constexpr size_t kMostStudied = 4;
    pg::Store store(pg::Access::Read);
    std::vector<std::pair<TenantId, std::string>> tenants;
    inspect_wanted_tenants(store, request,
                           [&](const Tenant& tenant) { tenants.emplace_back(tenant.id, tenant.name); });

    std::vector<std::pair<double, std::string_view>> sizes;
    double measured_size = 0;
    for (size_t next = 0; next < tenants.size(); next += tenants.size() / kMostMeasured + 1) {
        sizes.emplace_back(ItemTable(store, tenants[next].first).highest_number() + 1, tenants[next].second);
        measured_size += sizes.back().first;
    }
    std::ranges::sort(sizes, std::greater());

    pg::TableEstimate total;
    double studied_size = 0;
    for (const auto& [size, name] : std::span(sizes).first(std::min(sizes.size(), kMostStudied))) {
        pg::TableEstimate one;
        try {
            read_tenant(store, name, [&](Reader& reader) { one = estimate_one(reader); });
        } catch (const Error&) {
            // A tenant whose index is old or damaged fails only the queries that come to read it.
            continue;
        }
        studied_size += size;
        total.all_records += one.all_records;
        total.records += one.records;
        total.times += one.times;
        total.rows += one.rows;
        for (size_t role = 0; role < one.distinct.size(); ++role) {
            total.distinct[role] = std::max(total.distinct[role], one.distinct[role]);
        }
    }
    store.close();

    total.parts = static_cast<double>(tenants.size());
    for (double* figure : {&total.all_records, &total.records, &total.times, &total.rows}) {
        *figure *= studied_size > 0
                       ? measured_size / studied_size * total.parts / static_cast<double>(sizes.size())
                       : 0;
    }
    for (size_t role = 0; role < total.distinct.size(); ++role) {
        if (const auto& texts = request.wanted[role].texts) {
            total.distinct[role] = std::max(1.0, static_cast<double>(texts->size()));
        }
    }
    total.distinct[view_column::kTenant] = std::max(1.0, total.parts);
    return total;
}

template <ItemView kView>
constexpr pg::ForeignTable table_of_items(std::string_view name, std::span<const ForeignColumn> columns) {
    return {name, columns, tenants_to_scan,
            [](const pg::ScanRequest& request) {
                return estimate_tenants(
                    request, [&](Reader& reader) { return estimate_items(kView, reader, request); });
            },
            [](const std::string& tenant) { return scan_items(kView, tenant); }};
}

constexpr std::array kViewTables = {
    table_of_items<ItemView::Taggings>("tagging_rows", kTaggingColumns),
    table_of_items<ItemView::ItemTags>("item_tag_rows", kItemTagColumns),
    table_of_items<ItemView::Items>("item_rows", kItemColumns),
    pg::ForeignTable{"tag_rows", kTagColumns, tenants_to_scan,
                     [](const pg::ScanRequest& request) {
                         return estimate_tenants(
                             request, [&](Reader& reader) { return estimate_tags(reader, request); });
                     },
                     scan_tags},
};

}  // namespace

std::span<const pg::ForeignTable> view_tables() {
    return kViewTables;
}

}  // namespace tagging
