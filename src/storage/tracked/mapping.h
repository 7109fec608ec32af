// Which tables are tracked, and what their columns mean.
//
// A mapping is kept in a trigger on its table: the columns as the trigger's list of columns, and the rest as
// its arguments. So the server itself follows renames, protects the columns, and dumps it with the schema.
#pragma once

#include <memory>
#include <unordered_map>

#include "pg/catalog.h"
#include "pg/convert.h"

namespace tagging {

// The places in Mapping::columns. The fields follow them.
enum ColumnRole : uint8_t {
    kKeyColumn,
    kTenantColumn,
    kTagsColumn,
    kScopeColumn,
    kRestrictedColumn,
    kCreatedColumn,
    kFirstFieldColumn
};
inline constexpr std::array<std::string_view, kFirstFieldColumn> kRoleNames = {
    "key_column", "tenant_column", "tags_column", "scope_column", "restricted_column", "created_column"};

// A bit for each place in Mapping::columns.
using ColumnSet = uint64_t;
inline constexpr ColumnSet kAllColumns = ~ColumnSet{0};
inline constexpr size_t kMaxMappedColumns = 64;

constexpr bool includes(ColumnSet set, size_t column) {
    return (set >> column & 1) != 0;
}

struct MappedColumn {
    std::string name;       // empty for a role that no column has
    Oid type = InvalidOid;  // for a domain, its base type
    int32_t typmod = -1;
    bool is_text = false;
    bool is_virtual = false;  // generated as it is read
    std::string field = {};   // stays when the column is renamed
};

struct Mapping {
    Oid table = InvalidOid;
    Oid trigger = InvalidOid;
    std::string item_type;
    std::optional<std::string> tenant;  // none if a column gives it
    std::vector<MappedColumn> columns = std::vector<MappedColumn>(kFirstFieldColumn);
    bool replica = false;
    bool bypass_row_security = false;
    bool unscoped = false;  // new items are meant to have no scope

    [[nodiscard]] bool has(size_t column) const { return !columns[column].name.empty(); }
    [[nodiscard]] bool reaches(std::string_view name) const { return !tenant || *tenant == name; }
    [[nodiscard]] std::span<const MappedColumn> fields() const {
        return std::span(columns).subspan(kFirstFieldColumn);
    }

    [[nodiscard]] std::optional<size_t> column_of_field(std::string_view field) const;

    // The key in an item's name, if a row could have it. No key has a colon, so `posts:7:comment:1` is not an
    // item of a table `posts`.
    [[nodiscard]] std::optional<std::string_view> key_in(std::string_view item) const;

    // Such as `table "posts"`, and `column "labels" of table "posts"`.
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] std::string describe(size_t column) const;

    // Throws 42804 for a column whose type does not suit its role. Fields are checked as they are defined.
    void check_types() const;

    // The columns' numbers in the table or one of its partitions, with 0 for those that it has not.
    [[nodiscard]] const std::vector<int16_t>& attributes_in(Oid relation) const;

    mutable std::unordered_map<Oid, std::vector<int16_t>> known_attributes = {};
};

using SharedMapping = std::shared_ptr<const Mapping>;
using Mappings = std::vector<SharedMapping>;

// As the catalog has them now.
std::shared_ptr<const Mappings> tracked_tables();

// Those that have a tags column, and can have rows of a tenant.
Mappings tables_with_tags_of(std::string_view tenant);

// That of a tracked table, or of the one that a partition belongs to; or null.
SharedMapping mapping_of(Oid relation);

// Throws 42703 if there is none of that name.
MappedColumn column_named(Oid table, std::string_view name);

// The trigger that holds a mapping.
inline constexpr const char* kMappingFunction = "tracked_columns";
struct MappingDefinition {
    std::vector<std::string> columns;
    std::vector<std::string> arguments;
};
MappingDefinition definition_of(const Mapping& mapping);

}  // namespace tagging
