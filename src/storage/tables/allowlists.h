// The table of the tags that a tenant allows on items of a type.
#pragma once

#include <map>
#include <set>

#include "storage/tables/tables.h"

namespace tagging {

struct AllowedTag : pg::Stored {
    static inline const pg::TableName kTable{
        "allowed_tags", "tenant_id tag_id item_type", {"allowed_tags_pkey"}};
    static constexpr TagId kListItself = 0;

    TenantId tenant = 0;
    TagId tag = kListItself;
    std::string item_type;

    auto fields() { return std::tie(tenant, tag, item_type); }
};

class Allowlists : TenantTable {
  public:
    using TenantTable::TenantTable;

    // The item types that have a list.
    std::vector<std::string> types() {
        std::vector<std::string> types;
        store_.scan<AllowedTag>(own().is(AllowedTag::kListItself),
                                [&](const AllowedTag& list) { types.push_back(list.item_type); });
        return types;
    }
    bool has(std::string_view item_type, TagId tag) {
        return store_.find<AllowedTag>(own().is(tag, item_type)).has_value();
    }
    std::map<std::string, std::vector<TagId>> tags_by_type() {
        std::map<std::string, std::vector<TagId>> lists;
        store_.scan<AllowedTag>(own(), [&](const AllowedTag& row) {
            if (std::vector<TagId>& tags = lists[row.item_type]; row.tag != AllowedTag::kListItself) {
                tags.push_back(row.tag);
            }
        });
        return lists;
    }

    // These return false if they changed nothing.
    bool set(std::string_view item_type, std::set<TagId> tags) {
        tags.insert(AllowedTag::kListItself);
        return replace_rows(item_type, std::move(tags));
    }
    bool drop(std::string_view item_type) { return replace_rows(item_type, {}); }

  private:
    bool replace_rows(std::string_view item_type, std::set<TagId> tags) {
        bool changed = false;
        store_.scan<AllowedTag>(own(), [&](const AllowedTag& row) {
            if (row.item_type == item_type && tags.erase(row.tag) == 0) {
                store_.erase(row);
                changed = true;
            }
        });
        for (const TagId tag : tags) {
            AllowedTag row{{}, tenant_, tag, std::string(item_type)};
            store_.insert(row);
        }
        return changed || !tags.empty();
    }
};

}  // namespace tagging
