// The rows of the tables in sql/tables/20_tables.sql. The posting index is derived from them.
#pragma once

#include "core/base/sorting.h"
#include "core/index/block.h"
#include "core/records/fields.h"
#include "core/records/tagging.h"
#include "pg/store.h"

namespace tagging {

using TenantId = int32_t;

constexpr int64_t kMaxNumber = 2'000'000'000;  // of an item or a tag
constexpr size_t kMaxKeyBytes = 255;           // of a tenant, a scope or an actor
constexpr size_t kMaxItemKeyBytes = 2000;

// A tenant's state in a move between shards. One that is away keeps its row, so that a call that comes
// to the wrong shard fails and does not find an empty tenant.
enum class Presence : int16_t { Here, Leaving, Away, Arriving, Copying };

struct Tenant : pg::Stored {
    static inline const pg::TableName kTable{"tenants",
                                             "id name created_at presence uses_scopes has_rules fields",
                                             {"tenants_pkey", "tenants_name_key"}};
    static constexpr int kByName = 1;

    TenantId id = 0;
    std::string name;
    Microseconds created_at = 0;
    Presence presence = Presence::Here;
    bool uses_scopes = false;
    bool has_rules = false;
    std::string packed_fields = {};

    [[nodiscard]] bool takes_writes() const {
        return presence == Presence::Here || presence == Presence::Copying;
    }

    auto fields() { return std::tie(id, name, created_at, presence, uses_scopes, has_rules, packed_fields); }
};

// No value means that the defaults decide. configure() takes its arguments in this order.
struct Settings : pg::Stored {
    static inline const pg::TableName kTable{
        "settings",
        "tenant_id max_tags_per_item max_tag_length auto_apply_confidence managed trust_after flags_to_hide "
        "rate_limit rate_period_seconds merge_undo_days",
        {"settings_pkey"}};
    static constexpr TenantId kDefaults = 0;

    TenantId tenant = 0;
    std::optional<int32_t> max_tags_per_item;
    std::optional<int32_t> max_tag_length;
    std::optional<double> auto_apply_confidence;
    std::optional<bool> managed;
    std::optional<int32_t> trust_after;
    std::optional<int32_t> flags_to_hide;
    std::optional<int32_t> rate_limit;
    std::optional<int32_t> rate_period_seconds;
    std::optional<int32_t> merge_undo_days;

    auto values() {
        return std::tie(max_tags_per_item, max_tag_length, auto_apply_confidence, managed, trust_after,
                        flags_to_hide, rate_limit, rate_period_seconds, merge_undo_days);
    }
    auto fields() { return std::tuple_cat(std::tie(tenant), values()); }
};

enum class TagState : int16_t { Visible, Hidden, Pending, Deleted };

// What reads need of a tag.
struct TagHead : pg::Stored {
    static inline const pg::TableName kTable{
        "tags",
        "tenant_id id slug name state merged_into archived listed description color created_by created_at",
        {"tags_pkey", "tags_merged", "tags_by_slug"}};
    static constexpr int kByMergeTarget = 1;
    static constexpr int kBySlug = 2;  // without deleted tags

    TenantId tenant = 0;
    TagId id = 0;
    std::string slug;
    std::string name;
    TagState state = TagState::Visible;
    std::optional<TagId> merged_into;
    bool archived = false;
    bool listed = false;

    auto fields() { return std::tie(tenant, id, slug, name, state, merged_into, archived, listed); }
};

struct Tag : TagHead {
    std::optional<std::string> description;
    std::optional<std::string> color;
    std::optional<std::string> created_by;
    Microseconds created_at = 0;

    auto fields() {
        return std::tuple_cat(TagHead::fields(), std::tie(description, color, created_by, created_at));
    }
};

struct Name : pg::Stored {
    static inline const pg::TableName kTable{"names",
                                             "tenant_id identity pin tag_id spelling is_synonym is_private",
                                             {"names_pkey", "names_by_tag"}};
    static constexpr int kByTag = 1;

    TenantId tenant = 0;
    std::string identity;
    std::string pin;  // a spelling_key_of, or empty to serve every spelling
    TagId tag = 0;
    std::string spelling;
    bool is_synonym = false;
    bool is_private = false;  // it leads to its tag, but no read offers it

    auto fields() { return std::tie(tenant, identity, pin, tag, spelling, is_synonym, is_private); }
};

// What a search shows of an item.
struct ItemSummary {
    ItemNumber number = 0;
    bool restricted = false;
    std::string key;
    std::string scope;  // empty for none
};

struct ItemHead : pg::Stored, ItemSummary {
    static inline const pg::TableName kTable{
        "items",
        "tenant_id number created_at backdated restricted key scope applications fields",
        {"items_pkey", "items_by_key"}};
    static constexpr int kByKey = 1;

    TenantId tenant = 0;
    Microseconds created_at = 0;
    bool backdated = false;  // among the items that are not, a higher number is never older

    auto fields() { return std::tie(tenant, number, created_at, backdated, restricted, key, scope); }
};

struct Item : ItemHead {
    std::string packed_taggings;
    std::string packed_values;

    [[nodiscard]] std::vector<Tagging> taggings() const { return unpack_taggings(packed_taggings); }

    auto fields() { return std::tuple_cat(ItemHead::fields(), std::tie(packed_taggings, packed_values)); }
};

// The number of an item that was the newest when it was deleted.
struct DeletedNumber : pg::Stored {
    static inline const pg::TableName kTable{"deleted_numbers", "tenant_id number", {"deleted_numbers_pkey"}};

    TenantId tenant = 0;
    ItemNumber number = 0;

    auto fields() { return std::tie(tenant, number); }
};

struct OutboxHead : pg::Stored {
    static inline const pg::TableName kTable{"outbox", "id at count tenant events", {"outbox_pkey"}};

    int64_t id = 0;
    Microseconds at = 0;
    int32_t count = 0;
    std::string tenant;

    auto fields() { return std::tie(id, at, count, tenant); }
};

struct OutboxRow : OutboxHead {
    std::string events;

    auto fields() { return std::tuple_cat(OutboxHead::fields(), std::tie(events)); }
};

// The number for a tenant's next item or tag. Only for use within Store::insert_if_absent.
template <typename Row>
int32_t next_number(pg::Store& store, TenantId tenant) {
    const int64_t highest = store.highest_number<Row>(tenant);
    if (highest >= kMaxNumber) {
        throw Error(sqlstate::kPastLimit,
                    concat("a tenant cannot have more than ", kMaxNumber, " ", Row::kTable.table.name()));
    }
    return static_cast<int32_t>(highest + 1);
}

// The base of the classes through which the service reads and writes one tenant's rows.
class TenantTable {
  public:
    TenantTable(pg::Store& store, TenantId tenant) : store_(store), tenant_(tenant) {}

  protected:
    [[nodiscard]] pg::Where own(int index = 0) const { return pg::Where(index).is(tenant_); }

    pg::Store& store_;
    TenantId tenant_;
};

// Scans the rows that `where` leads to: all, or only those with one of some texts in the index's next column.
template <typename Row, typename Visit>
void scan_matching(pg::Store& store, const pg::Where& where, std::optional<pg::Texts> texts, Visit visit) {
    if (!texts) {
        store.scan<Row>(where, visit);
        return;
    }
    sort_unique(*texts);
    for (const std::optional<std::string_view>& text : *texts) {
        if (text) {
            store.scan<Row>(pg::Where(where).is(*text), visit);
        }
    }
}

}  // namespace tagging
