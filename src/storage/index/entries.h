// Which lists a row is in. Writes, verify and rebuild all derive the posting index from this.
#pragma once

#include "core/index/changes.h"
#include "storage/tables/implications.h"
#include "storage/tables/tables.h"
#include "storage/tables/vocabulary.h"

namespace tagging {

enum class Sign : int8_t { Remove = -1, Add = 1 };

void index_item(Changes& changes, const ItemHead& item, const std::vector<Tagging>& taggings, Sign sign);
// The same as removing an item and adding it again, if only its taggings differ.
void index_difference(Changes& changes, const ItemHead& item, const std::vector<Tagging>& before,
                      const std::vector<Tagging>& after);
// These three add an entry, or remove it if it was added.
void index_value(Changes& changes, ItemNumber item, const StoredValue& stored);
void index_tag(Changes& changes, const TagHead& tag);
void index_implication(Changes& changes, const Implication& row);
void index_name(Changes& changes, const Name& name, Sign sign);

// The number of the list that has a tag's links.
inline int32_t implication_list_of(TagId tag, Link link) {
    return tag / kTagsPerImplicationList * 2 + static_cast<int32_t>(link);
}

// These read what the functions above wrote.
ItemSummary item_in_record(ItemNumber number, std::string_view record);
TagHead tag_in_record(TagId id, std::string_view record);  // but for its tenant and its merge
NameEntry name_in_list(std::string_view list, TagId tag);

}  // namespace tagging
