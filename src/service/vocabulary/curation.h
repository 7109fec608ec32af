// What a curator does to one tag: create, describe, rename, archive, delete.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// Free text, trimmed; none if it is blank. Throws 22001 past a limit of characters.
std::optional<std::string> text_to_store(std::string_view given, std::string_view what, size_t limit);

// None for a text that is missing or blank.
std::optional<std::string> slug_if_given(std::optional<std::string_view> slug);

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

// Throws 22001 for a text that is too long.
void set_fields(Tag& tag, const TagFields& fields);
// Sets a stored tag's fields. Returns false if that changes nothing.
bool describe_tag(Writer& writer, Tag& tag, const TagFields& fields, Actor actor);

[[noreturn]] void fail_on_slug_of_same_identity(Writer& writer, std::string_view slug, const TagHead& holder);
// Creates a tag with a slug of its own, and pins the name to it. Throws 42710 if either is taken.
Tag create_with_slug(Writer& writer, const TypedName& name, const std::string& slug, Tag draft);
// Gives a tag another slug. Its name is pinned to it, and that name's identity becomes free.
void change_slug(Writer& writer, Tag& tag, const std::string& slug, Actor actor);
// The first of `slug-alt`, `slug-alt2` and so on that fits the tenant, leads to no tag, and has an identity
// that is not `reserved`.
std::string spare_slug(Writer& writer, std::string_view slug,
                       const std::function<bool(const std::string&)>& reserved = {});

Upserted upsert_tag(std::string_view tenant, std::string_view name, const TagFields& fields, Actor actor);

void rename_tag(std::string_view tenant, std::string_view tag, std::string_view new_name,
                std::optional<std::string_view> new_slug, Actor actor);

void set_archived(std::string_view tenant, std::string_view tag, bool archived, Actor actor);

// Returns the number of items that it changed.
int64_t delete_tag(std::string_view tenant, std::string_view tag, Actor actor);

// Replaces a tag that no item or name refers to with a blank row, so that its id is not used again.
void retire_tag(Writer& writer, TagId id);

}  // namespace tagging
