// The foreign tables behind the views taggings, item_tags, items and tags. Their parts are the tenants.
#pragma once

#include "pg/foreign_table.h"
#include "service/access/reader.h"

namespace tagging {

namespace view_column {
enum : uint8_t {
    kTenant,
    kItem,
    kItemType,
    kItemId,
    kScope,
    kRestricted,
    kItemCreatedAt,
    kFields,
    kTag,
    kName,
    kState,
    kTime,  // of a tagging, or of whatever else the row stands for
    kActor,
    kSource,
    kConfidence,
    kSpelling,
    kTagId,
    kDescription,
    kColor,
    kArchived,
    kListed,
    kCarriers,
};
}  // namespace view_column

std::span<const pg::ForeignTable> view_tables();

}  // namespace tagging
