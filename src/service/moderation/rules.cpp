#include "service/moderation/rules.h"

#include <set>

#include "core/base/sorting.h"
#include "core/names/name.h"
#include "service/access/keys.h"
#include "service/moderation/review.h"
#include "service/vocabulary/curation.h"
#include "storage/tables/blocklist.h"

// Rules change while writers are shut out, so that none slips a tag past a rule that it has yet to see.

namespace tagging {
namespace {

constexpr size_t kMaxEntriesInCall = 100000;

void note_use_of_rules(Writer& writer) {
    if (!std::exchange(writer.tenant().has_rules, true)) {
        writer.store().update(writer.tenant());
        writer.store().advance();
    }
}

void insert_entry(Writer& writer, BlockedName row) {
    if (writer.store().find<BlockedName>(pg::Where().is(row.tenant, row.is_prefix, row.identity))) {
        row.identity += kSecondPrefixMark;
    }
    writer.store().insert(row);
    writer.store().advance();
}

void emit_about_entry(Writer& writer, std::string_view kind, const BlockedName& entry, Actor actor) {
    JsonObject detail;
    detail.add("name", entry.spelling).add("prefix", entry.is_prefix);
    writer.emit({.kind = kind, .actor = actor, .detail = detail.text()});
}

// A synonym or a merged tag's name can no longer be used, but does not taint the tag that it leads to.
void collect_named_roots(Writer& writer, const BlockedName& entry, std::set<TagId>& roots) {
    const Prefix prefix = entry.is_prefix ? Prefix::of_typed(entry.spelling) : Prefix();
    writer.store().scan<Name>(pg::Where().is(entry.tenant).from(entry.identity), [&](const Name& name) {
        const bool matches =
            entry.is_prefix ? name.identity.starts_with(entry.identity) : name.identity == entry.identity;
        if (matches && !name.is_synonym) {
            const TagHead& tag = writer.vocabulary().tag(name.tag);
            if (!tag.merged_into && (prefix.matches(tag.slug) || prefix.matches(slug_of(name.spelling)))) {
                roots.insert(tag.id);
            }
        }
        return matches;
    });
}

// Makes the type's rows those of these tags. Returns false if they were already.
bool replace_allowlist(Writer& writer, std::string_view item_type, std::set<TagId> tags) {
    bool changed = false;
    writer.store().scan<AllowedTag>(pg::Where().is(writer.tenant().id), [&](const AllowedTag& row) {
        if (row.item_type == item_type && tags.erase(row.tag) == 0) {
            writer.store().erase(row);
            changed = true;
        }
    });
    for (const TagId tag : tags) {
        AllowedTag row{{}, writer.tenant().id, tag, std::string(item_type)};
        writer.store().insert(row);
    }
    return changed || !tags.empty();
}

}  // namespace

std::vector<BlockedName> blocklist_entries(const pg::Texts& names, bool prefixes) {
    check_count(names.size(), kMaxEntriesInCall, "names in one call");
    std::vector<BlockedName> entries;
    for (const std::optional<std::string_view>& name : names) {
        pg::check_for_interrupts();
        if (!name || is_blank(*name)) {
            continue;
        }
        std::string identity = prefixes ? Prefix::of_typed(*name).identity : identity_of(slug_of(*name));
        if (identity.empty()) {
            throw Error(sqlstate::kBadArgument,
                        concat("prefix ", in_quotes(*name), " would block every tag"));
        }
        std::string spelling(trim_name(*name));
        if (prefixes && Prefix::of_typed(spelling) != Prefix::of_typed(*name)) {
            spelling += ' ';  // it ends a word
        }
        entries.push_back({{}, 0, prefixes, std::move(identity), std::move(spelling)});
    }
    return entries;
}

std::vector<Tag> block_names(std::string_view tenant, std::vector<BlockedName> entries, Actor actor) {
    std::vector<Tag> hidden;
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
        note_use_of_rules(writer);
        std::set<TagId> roots;
        for (BlockedName& entry : entries) {
            if (!find_blocked(writer.store(), writer.tenant().id, entry)) {
                entry.tenant = writer.tenant().id;
                insert_entry(writer, entry);
                emit_about_entry(writer, "name_blocked", entry, actor);
                collect_named_roots(writer, entry, roots);
            }
        }
        for (const TagId root : roots) {
            if (Tag tag = writer.load_tag(root); decide(writer, tag, Decision::Hide, actor)) {
                hidden.push_back(std::move(tag));
            }
        }
    });
    std::ranges::sort(hidden, {}, &Tag::slug);
    return hidden;
}

void unblock_names(std::string_view tenant, const std::vector<BlockedName>& entries, Actor actor) {
    write_tenant(tenant, Right::Curate, Hold::Curate, IfMissing::Skip, [&](Writer& writer) {
        for (const BlockedName& entry : entries) {
            if (const auto stored = find_blocked(writer.store(), writer.tenant().id, entry)) {
                writer.store().erase(*stored);
                writer.store().advance();
                emit_about_entry(writer, "name_unblocked", *stored, actor);
            }
        }
    });
}

void set_allowlist(std::string_view tenant, std::string_view item_type, const std::vector<GivenTag>& tags,
                   Actor actor) {
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
        note_use_of_rules(writer);
        Tag draft;
        draft.created_by = actor;
        draft.listed = true;
        std::set<TagId> roots = {AllowedTag::kListItself};
        std::vector<std::string> slugs;
        for (const GivenTag& tag : tags) {
            const auto [root, created] = writer.find_or_create_tag(tag.name, draft);
            if (roots.insert(root.id).second) {
                slugs.push_back(root.slug);
            }
            if (created) {
                emit_about_tag(writer, "tag_created", writer.load_tag(root.id), actor);
            }
        }
        if (replace_allowlist(writer, item_type, std::move(roots))) {
            writer.emit({.kind = "allowlist_set",
                         .actor = actor,
                         .detail = JsonObject().add("item_type", item_type).add("tags", slugs).text()});
        }
    });
}

void drop_allowlist(std::string_view tenant, std::string_view item_type, Actor actor) {
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        if (replace_allowlist(writer, item_type, {})) {
            writer.emit({.kind = "allowlist_dropped",
                         .actor = actor,
                         .detail = JsonObject().add("item_type", item_type).text()});
        }
    });
}

std::map<std::string, std::vector<std::string>> allowlists(Reader& reader) {
    std::map<std::string, std::vector<std::string>> lists;
    for (const AllowedTag& row : reader.store.all<AllowedTag>(pg::Where().is(reader.tenant.id))) {
        std::vector<std::string>& slugs = lists[row.item_type];
        if (row.tag != AllowedTag::kListItself) {
            slugs.push_back(reader.vocabulary.root_of(row.tag).slug);
        }
    }
    for (auto& [type, slugs] : lists) {
        sort_unique(slugs);
    }
    return lists;
}

}  // namespace tagging
