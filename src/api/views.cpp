// The entry points of sql/service/45_views.sql.
#include "api/arguments.h"
#include "pg/conditions.h"
#include "service/read/taggings.h"

namespace tagging {

namespace {

// The taggings of this many items fit in the default work_mem.
constexpr size_t kBatchBytes = 1024 * sizeof(uint32_t);

void add_taggings(pg::Rows& rows, Vocabulary& vocabulary, const Item& item) {
    const auto scope = scope_or_null(item.scope);
    std::vector<Tagging> taggings = item.taggings();
    for (Tagging& tagging : taggings) {
        tagging.tag = vocabulary.root_of(tagging.tag).id;
    }
    drop_repeats(taggings);
    for (const Tagging& tagging : taggings) {
        const TagHead& root = vocabulary.tag(tagging.tag);
        rows.add(item.key, root.slug, root.name, scope, item.restricted,
                 kSourceNames[static_cast<size_t>(tagging.source)], tagging.confidence,
                 state_name(root, tagging), tagging.actor, tagging.added_at, item.created_at);
    }
    if (taggings.empty()) {
        constexpr std::nullopt_t kNull = std::nullopt;
        rows.add(item.key, kNull, kNull, scope, item.restricted, kNull, kNull, kNull, kNull, kNull,
                 item.created_at);
    }
}

}  // namespace

TAGGING_FUNCTION(require_inspect) {
    require_right_on_some_tenant(Right::Inspect);
    PG_RETURN_BOOL(true);
}

TAGGING_FUNCTION(may_inspect) {
    PG_RETURN_BOOL(has_right(Right::Inspect, pg::Arguments(fcinfo).required<std::string_view>("tenant")));
}

TAGGING_FUNCTION(group_of) {
    ServiceArguments arguments(fcinfo);
    pg::Rows rows(fcinfo);
    read_tenant(arguments.tenant(), Right::Inspect, [&](Reader& reader) {
        for (const TagId member : reader.vocabulary.members_of(arguments.required<TagId>("root"))) {
            rows.add(member);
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

// Taggings are packed in their items' rows, where no index of the server's can serve a condition on a tag.
TAGGING_FUNCTION(item_batches_support) {
    const auto* request = reinterpret_cast<const SupportRequestSimplify*>(PG_GETARG_POINTER(0));
    PG_RETURN_POINTER(IsA(request, SupportRequestSimplify) ? pg::pass_conditions_as_arguments(*request)
                                                           : nullptr);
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

TAGGING_FUNCTION(taggings_in) {
    ServiceArguments arguments(fcinfo);
    const std::string_view tenant = arguments.tenant();
    const auto batch = arguments.required<std::string_view>("batch");
    pg::Rows rows(fcinfo);
    read_tenant(tenant, Right::Inspect, [&](Reader& reader) {
        for (size_t at = 0; at + sizeof(uint32_t) <= batch.size(); at += sizeof(uint32_t)) {
            const auto number = static_cast<ItemNumber>(big_endian_at<uint32_t>(batch, at));
            add_taggings(rows, reader.vocabulary,
                         item_by_number<Item>(reader.store, reader.tenant.id, number));
        }
    });
    return rows.finish();
}

}  // namespace tagging
