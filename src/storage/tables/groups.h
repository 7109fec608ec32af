// The table of a tenant's exclusive groups: the prefixes under which an item has at most one tag.
#pragma once

#include <algorithm>

#include "core/names/name.h"
#include "storage/tables/tables.h"

namespace tagging {

// By Group::rejects.
inline constexpr std::array<std::string_view, 2> kConflictNames = {"replace", "reject"};

struct Group : pg::Stored {
    static inline const pg::TableName kTable{
        "tag_groups", "tenant_id identity whole_words final_dot spelling rejects", {"tag_groups_pkey"}};

    TenantId tenant = 0;
    Prefix prefix;
    std::string spelling;
    bool rejects = false;

    [[nodiscard]] bool contains(const TagHead& root) const { return prefix.matches(root.slug, root.name); }
    [[nodiscard]] std::string_view on_conflict() const { return kConflictNames[rejects ? 1 : 0]; }

    auto fields() {
        return std::tie(tenant, prefix.identity, prefix.whole_words, prefix.final_dot, spelling, rejects);
    }
};

struct Groups {
    explicit Groups(std::vector<Group> groups) : all(std::move(groups)) {}

    [[nodiscard]] bool contains(const TagHead& root) const {
        return std::ranges::any_of(all, [&](const Group& group) { return group.contains(root); });
    }

    std::vector<Group> all;
};

class GroupTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    std::vector<Group> all() { return store_.all<Group>(own()); }

    void add(Group& group) {
        group.tenant = tenant_;
        store_.insert(group);
    }
    void update(Group& group) { store_.update(group); }
    void erase(const Group& group) { store_.erase(group); }
};

}  // namespace tagging
