#include "service/vocabulary/curation.h"

#include "core/base/utf8.h"
#include "core/names/characters.h"
#include "service/read/seen_names.h"
#include "service/read/taggings.h"
#include "service/tracking/name_changes.h"
#include "service/vocabulary/groups.h"
#include "service/vocabulary/implications.h"
#include "service/vocabulary/names.h"
#include "service/write/sweeps.h"
#include "storage/tenants/tenant_rows.h"

namespace tagging {
namespace {

constexpr size_t kMaxDescriptionCharacters = 10000;
constexpr size_t kMaxColorCharacters = 64;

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
    check_groups_of(writer, tag.id);
}

TagHead tag_called(std::string_view slug, std::string_view name) {
    TagHead tag;
    tag.slug = slug;
    tag.name = name;
    return tag;
}

Upserted find_or_create(Writer& writer, const TypedName& name, const Tag& draft) {
    const auto [found, created] = writer.find_or_create_tag(name, draft);
    const TagId id = found.id;
    writer.store().advance();
    return {writer.load_tag(id), created};
}

// The tag that is called `name` gets the slug. If there is none, a new one does, and the spelling with it.
Upserted find_or_create_with_slug(Writer& writer, const TypedName& name, const std::string& slug,
                                  const Tag& draft, Actor actor) {
    if (const std::optional<Name> row = name_serving(writer, name)) {
        Tag tag = writer.load_tag(writer.vocabulary().root_of(row->tag).id);
        const bool is_meant = is_spelled_as(writer, *row, name);
        if (is_same_spelling(tag.name, name.spelling) ||
            (is_meant && compare_identities(tag.slug, slug) == 0)) {
            change_slug(writer, tag, slug, actor);
            return {tag};
        }
        const TagHead* with_slug = writer.vocabulary().find(slug);
        if (tag.slug == slug || (is_meant && with_slug != nullptr && with_slug->id == tag.id)) {
            return {tag};
        }
    }
    return {create_with_slug(writer, name, slug, draft), true};
}

// Deletes a root and all merged into it, with their taggings and names.
int64_t delete_with_members(Writer& writer, const Tag& root, Actor actor) {
    const std::vector<TagId> members = writer.vocabulary().members_of(root.id);
    const std::vector<ItemNumber> items =
        find_items(writer, [&](Reader& reader) { return items_with_taggings_of(reader, members); });
    const int64_t count = sweep_items(writer, items, actor, [&](ItemEdit& edit) {
        edit.revise([&](const Tagging& tagging, const TagHead& its_root) {
            if (its_root.id == root.id) {
                edit.tracked().require_free(tagging.source);
            }
            return its_root.id != root.id;
        });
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
        retire_implications(writer, member);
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

std::optional<std::string> slug_if_given(std::optional<std::string_view> slug) {
    return slug && !is_blank(*slug) ? std::optional(slug_of(*slug)) : std::nullopt;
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
    const auto exists = [&](Reader& reader) { return reader.vocabulary.find(name) != nullptr; };
    if (hold == Hold::Sweep && !sweep_has_work(tenant, right, exists)) {
        fail_on_missing_tag(name);
    }
    const bool found = write_tenant(tenant, right, hold, IfMissing::Skip, [&](Writer& writer) {
        Tag tag = existing_tag(writer, name);
        change(writer, tag);
        follow_name_changes(writer);
    });
    if (!found) {
        fail_on_missing_tag(name);
    }
}

void set_fields(Tag& tag, const TagFields& fields) {
    if (fields.description) {
        tag.description = text_to_store(*fields.description, "description", kMaxDescriptionCharacters);
    }
    if (fields.color) {
        tag.color = text_to_store(*fields.color, "color", kMaxColorCharacters);
    }
    tag.listed = fields.listed.value_or(tag.listed);
}

bool describe_tag(Writer& writer, Tag& tag, const TagFields& fields, Actor actor) {
    Tag before = tag;
    set_fields(tag, fields);
    const bool changed = tag.fields() != before.fields();
    if (changed) {
        writer.save_tag(tag);
        emit_about_tag(writer, "tag_updated", tag, actor);
    }
    return changed;
}

// No two tags have slugs of one identity, since a slug is also a value of the type tag.
void fail_on_slug_of_same_identity(Writer& writer, std::string_view slug, const TagHead& holder) {
    throw Error(sqlstate::kTaken, concat("slug ", in_quotes(slug), " is taken"),
                concat("It leads to tag ", in_quotes(holder.slug), "."),
                concat("Choose a slug that differs by more than hyphens, such as ",
                       in_quotes(spare_slug(writer, slug)), "."));
}

Tag create_with_slug(Writer& writer, const TypedName& name, const std::string& slug, Tag draft) {
    const TypedName typed_slug(slug);
    draft.name = name.spelling;
    Upserted upserted = find_or_create(writer, typed_slug, draft);
    if (!upserted.created && typed_slug.identity == name.identity) {
        fail_on_slug_of_same_identity(writer, slug, upserted.tag);
    }
    if (!upserted.created) {
        fail_on_taken_name(writer, slug, name_serving(writer, typed_slug).value());
    }
    claim_own_names(writer, upserted.tag, OldNames::Keep);
    return upserted.tag;
}

void change_slug(Writer& writer, Tag& tag, const std::string& slug, Actor actor) {
    rename(writer, tag, std::string(tag.name), slug, OldNames::FreeIdentity, actor);
}

std::string spare_slug(Writer& writer, std::string_view slug,
                       const std::function<bool(const std::string&)>& reserved) {
    const auto limit = static_cast<size_t>(writer.settings().max_tag_length.value());
    for (int number = 1;; ++number) {
        pg::check_for_interrupts();
        const std::string suffix = number > 1 ? concat(" alt", number) : " alt";
        while (!slug.empty() && character_count(slug) + suffix.size() > limit) {
            slug.remove_suffix(character_before(slug, slug.size()).bytes);
        }
        std::string spare = slug_of(concat(slug, suffix));
        if (writer.vocabulary().find(spare) == nullptr && !(reserved && reserved(identity_of(spare)))) {
            return spare;
        }
    }
}

Upserted upsert_tag(std::string_view tenant, std::string_view name, const TagFields& fields, Actor actor) {
    const TypedName typed(name);
    const std::optional<std::string> slug = slug_if_given(fields.slug);
    Tag draft;
    draft.created_by = actor;
    set_fields(draft, fields);

    Upserted upserted;
    const Hold hold = slug ? hold_to_change(tenant,
                                            [&](TenantTables& /*tables*/, Vocabulary& /*vocabulary*/) {
                                                return std::optional(tag_called(*slug, typed.spelling));
                                            })
                           : Hold::Curate;
    write_tenant(tenant, Right::Curate, hold, IfMissing::Create, [&](Writer& writer) {
        upserted = slug ? find_or_create_with_slug(writer, typed, *slug, draft, actor)
                        : find_or_create(writer, typed, draft);
        if (upserted.created) {
            emit_about_tag(writer, "tag_created", upserted.tag, actor);
        } else {
            describe_tag(writer, upserted.tag, fields, actor);
        }
        follow_name_changes(writer);
    });
    return upserted;
}

void rename_tag(std::string_view tenant, std::string_view tag, std::string_view new_name,
                std::optional<std::string_view> new_slug, Actor actor) {
    const TypedName name(new_name);
    const std::optional<std::string> slug = slug_if_given(new_slug);
    // A change of letter case keeps a slug that was chosen.
    const auto slug_for = [&](const TagHead* root) {
        return slug.value_or(root != nullptr && is_same_spelling(root->name, name.spelling) ? root->slug
                                                                                            : name.slug);
    };
    const Hold hold = hold_to_change(tenant, [&](TenantTables& /*tables*/, Vocabulary& vocabulary) {
        return std::optional(tag_called(slug_for(vocabulary.find(tag)), name.spelling));
    });
    curate_tag(tenant, tag, hold, [&](Writer& writer, Tag& root) {
        rename(writer, root, name.spelling, slug_for(&root), OldNames::Keep, actor);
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
