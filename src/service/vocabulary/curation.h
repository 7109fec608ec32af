// What a curator does to one tag: create, describe, rename, archive, delete.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// Free text, trimmed; none if it is blank. Throws 22001 past a limit of characters.
std::optional<std::string> text_to_store(std::string_view given, std::string_view what, size_t limit);

// The root that a name leads to. Throws 42704 if there is none.
Tag existing_tag(Writer& writer, std::string_view name);

// Holds the tenant for a curator and runs `change` on a tag's root. Throws 42704 if either is missing.
void curate_tag(std::string_view tenant, std::string_view name, Hold hold,
                const std::function<void(Writer&, Tag&)>& change, Right right = Right::Curate);

// No value leaves a field as it is, and a blank text clears it.
struct TagFields {
    std::optional<std::string_view> description;
    std::optional<std::string_view> color;
    std::optional<std::string_view> slug;
    std::optional<bool> listed;
};

struct Upserted {
    Tag tag;
    bool created = false;
};

Upserted upsert_tag(std::string_view tenant, std::string_view name, const TagFields& fields, Actor actor);

void rename_tag(std::string_view tenant, std::string_view tag, std::string_view new_name,
                std::optional<std::string_view> new_slug, Actor actor);

void set_archived(std::string_view tenant, std::string_view tag, bool archived, Actor actor);

// Returns the number of items that it changed.
int64_t delete_tag(std::string_view tenant, std::string_view tag, Actor actor);

// Replaces a tag that no item or name refers to with a blank row, so that its id is not used again.
void retire_tag(Writer& writer, TagId id);

}  // namespace tagging
