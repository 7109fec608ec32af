#include "service/vocabulary/curation.h"

#include "core/base/utf8.h"
#include "service/read/seen_names.h"
#include "service/read/taggings.h"
#include "service/vocabulary/names.h"
#include "service/write/sweeps.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

constexpr size_t kMaxDescriptionCharacters = 10000;
constexpr size_t kMaxColorCharacters = 64;

void set_fields(Tag& tag, const TagFields& fields) {
    if (fields.description) {
        tag.description = text_to_store(*fields.description, "description", kMaxDescriptionCharacters);
    }
    if (fields.color) {
        tag.color = text_to_store(*fields.color, "color", kMaxColorCharacters);
    }
    tag.listed = fields.listed.value_or(tag.listed);
}

std::optional<std::string> slug_if_given(std::optional<std::string_view> slug) {
    return slug && !is_blank(*slug) ? std::optional(slug_of(*slug)) : std::nullopt;
}

void rename(Writer& writer, Tag& tag, std::string_view name, const std::string& slug, OldNames old_names,
            Actor actor) {
    if (tag.name == name && tag.slug == slug) {
        return;
    }
    if (tag.slug != slug) {
        writer.policy().check_tag_length(slug);
    }
    const bool was_private = !is_seen_by_everyone(writer.store(), writer.tenant(), tag);
    JsonObject detail;
    detail.add("from_tag", std::exchange(tag.slug, slug)).add("from_name", tag.name);
    tag.name = name;
    claim_own_names(writer, tag, old_names, was_private);
    writer.save_tag(tag);
    emit_about_tag(writer, "tag_renamed", tag, actor, detail);
}

Upserted find_or_create(Writer& writer, const TypedName& name, const Tag& draft) {
    const auto [found, created] = writer.find_or_create_tag(name, draft);
    const TagId id = found.id;
    writer.store().advance();
    return {writer.load_tag(id), created};
}

// The tag that is called `name` gets the slug. If there is none, a new one does, and the spelling with it.
Upserted find_or_create_with_slug(Writer& writer, const TypedName& name, const std::string& slug, Tag draft,
                                  Actor actor) {
    const TypedName typed_slug(slug);
    if (const TagHead* found = writer.vocabulary().find(name.identity, name.spelling)) {
        Tag tag = writer.load_tag(found->id);
        const bool same_identity = compare_identities(tag.slug, slug) == 0;
        if (same_identity || spelling_key_of(tag.name) == spelling_key_of(name.spelling)) {
            rename(writer, tag, std::string(tag.name), slug, OldNames::FreeIdentity, actor);
            return {tag};
        }
        if (writer.vocabulary().find(typed_slug.identity, slug) == found) {
            return {tag};
        }
    }
    draft.name = name.spelling;
    Upserted upserted = find_or_create(writer, typed_slug, draft);
    if (!upserted.created) {
        fail_on_taken_name(writer, slug, name_serving(writer, typed_slug).value());
    }
    claim_own_names(writer, upserted.tag, OldNames::Keep);
    return upserted;
}

// Deletes a root and all merged into it, with their taggings and names.
int64_t delete_with_members(Writer& writer, const Tag& root, Actor actor) {
    const std::vector<TagId> members = writer.vocabulary().members_of(root.id);
    const std::vector<ItemNumber> items =
        find_items(writer, [&](Reader& reader) { return items_with_taggings_of(reader, members); });
    const int64_t count = sweep_items(writer, items, actor, [&](ItemEdit& edit) {
        edit.revise([&](Tagging& /*unused*/, const TagHead& its_root) { return its_root.id != root.id; });
    });
    for (Merge& merge : writer.tables().merges.in_force()) {
        if (writer.vocabulary().root_of(merge.from).id == root.id) {
            writer.tables().merges.set_state(merge, MergeState::Finished);
        }
    }
    for (const TagId member : members) {
        for (const Name& name : writer.tables().tags.names_of(member)) {
            writer.drop_name(name);
        }
        retire_tag(writer, member);
    }
    emit_about_tag(writer, "tag_deleted", root, actor);
    return count;
}

[[noreturn]] void fail_on_missing_tag(std::string_view name) {
    throw Error(sqlstate::kMissing, concat("tag ", in_quotes(name), " does not exist"));
}

}  // namespace

std::optional<std::string> text_to_store(std::string_view given, std::string_view what, size_t limit) {
    if (const size_t length = character_count(given); length > limit) {
        throw Error(sqlstate::kTooLong, concat(what, " is too long"),
                    concat("It has ", length, " characters, and the limit is ", limit, "."));
    }
    return is_blank(given) ? std::nullopt : std::optional<std::string>(trim_name(given));
}

Tag existing_tag(Writer& writer, std::string_view name) {
    const TagHead* root = writer.vocabulary().find(name);
    if (root == nullptr) {
        fail_on_missing_tag(name);
    }
    return writer.load_tag(root->id);
}

void curate_tag(std::string_view tenant, std::string_view name, Hold hold,
                const std::function<void(Writer&, Tag&)>& change, Right right) {
    const bool found = write_tenant(tenant, right, hold, IfMissing::Skip, [&](Writer& writer) {
        Tag tag = existing_tag(writer, name);
        change(writer, tag);
    });
    if (!found) {
        fail_on_missing_tag(name);
    }
}

Upserted upsert_tag(std::string_view tenant, std::string_view name, const TagFields& fields, Actor actor) {
    const TypedName typed(name);
    const std::optional<std::string> slug = slug_if_given(fields.slug);
    Tag draft;
    draft.created_by = actor;
    set_fields(draft, fields);

    Upserted upserted;
    write_tenant(tenant, Right::Curate, Hold::Curate, IfMissing::Create, [&](Writer& writer) {
        upserted = slug ? find_or_create_with_slug(writer, typed, *slug, draft, actor)
                        : find_or_create(writer, typed, draft);
        Tag before = upserted.tag;
        set_fields(upserted.tag, fields);
        if (upserted.created) {
            emit_about_tag(writer, "tag_created", upserted.tag, actor);
        } else if (upserted.tag.fields() != before.fields()) {
            writer.save_tag(upserted.tag);
            emit_about_tag(writer, "tag_updated", upserted.tag, actor);
        }
    });
    return upserted;
}

void rename_tag(std::string_view tenant, std::string_view tag, std::string_view new_name,
                std::optional<std::string_view> new_slug, Actor actor) {
    const TypedName name(new_name);
    const std::optional<std::string> slug = slug_if_given(new_slug);
    curate_tag(tenant, tag, Hold::Curate, [&](Writer& writer, Tag& root) {
        // A change of letter case keeps a slug that was chosen.
        const bool same_spelling = spelling_key_of(root.name) == spelling_key_of(name.spelling);
        rename(writer, root, name.spelling, slug.value_or(same_spelling ? root.slug : name.slug),
               OldNames::Keep, actor);
    });
}

void set_archived(std::string_view tenant, std::string_view tag, bool archived, Actor actor) {
    curate_tag(tenant, tag, Hold::Curate, [&](Writer& writer, Tag& root) {
        if (std::exchange(root.archived, archived) != archived) {
            writer.save_tag(root);
            emit_about_tag(writer, archived ? "tag_archived" : "tag_unarchived", root, actor);
        }
    });
}

void retire_tag(Writer& writer, TagId id) {
    Tag blank;
    blank.tenant = writer.tenant().id;
    blank.id = id;
    blank.state = TagState::Deleted;
    writer.save_tag(blank);
    erase_rows_about_tag(writer.store(), blank.tenant, id);
}

int64_t delete_tag(std::string_view tenant, std::string_view tag, Actor actor) {
    int64_t count = 0;
    curate_tag(tenant, tag, Hold::Sweep,
               [&](Writer& writer, const Tag& root) { count = delete_with_members(writer, root, actor); });
    return count;
}

}  // namespace tagging
