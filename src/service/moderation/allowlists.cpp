#include "service/moderation/allowlists.h"

#include "service/write/sweeps.h"

namespace tagging {
namespace {

bool differs_from_list(Reader& reader, std::string_view item_type, const std::vector<GivenTag>& tags) {
    std::vector<TagId> roots;
    roots.reserve(tags.size());
    for (const GivenTag& tag : tags) {
        roots.push_back(reader.vocabulary.find_id(tag.name.identity, tag.name.spelling));
    }
    sort_unique(roots);
    const auto lists = reader.allowlists.tags_by_type();
    const auto list = lists.find(std::string(item_type));
    return list == lists.end() || list->second != roots;
}

}  // namespace

// Other writers wait, so that none adds a tag without having seen the new list.
void set_allowlist(std::string_view tenant, std::string_view item_type, const std::vector<GivenTag>& tags,
                   Actor actor) {
    if (!sweep_has_work(tenant, Right::Curate,
                        [&](Reader& reader) { return differs_from_list(reader, item_type, tags); })) {
        return;
    }
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
        note_use_of_rules(writer.store(), writer.tenant());
        Tag draft;
        draft.created_by = actor;
        draft.listed = true;
        std::set<TagId> roots;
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
        if (writer.tables().allowlists.set(item_type, std::move(roots))) {
            writer.emit({.kind = "allowlist_set",
                         .actor = actor,
                         .detail = JsonObject().add("item_type", item_type).add("tags", slugs).text()});
        }
    });
}

void drop_allowlist(std::string_view tenant, std::string_view item_type, Actor actor) {
    const auto has_list = [&](Reader& reader) {
        return reader.allowlists.has(item_type, AllowedTag::kListItself);
    };
    if (!sweep_has_work(tenant, Right::Curate, has_list)) {
        return;
    }
    write_tenant(tenant, Right::Curate, Hold::Sweep, IfMissing::Skip, [&](Writer& writer) {
        if (writer.tables().allowlists.drop(item_type)) {
            writer.emit({.kind = "allowlist_dropped",
                         .actor = actor,
                         .detail = JsonObject().add("item_type", item_type).text()});
        }
    });
}

std::map<std::string, std::vector<std::string>> allowlists(Reader& reader) {
    std::map<std::string, std::vector<std::string>> lists;
    for (const auto& [type, tags] : reader.allowlists.tags_by_type()) {
        std::vector<std::string>& slugs = lists[type];
        for (const TagId tag : tags) {
            slugs.push_back(reader.vocabulary.root_of(tag).slug);
        }
        sort_unique(slugs);
    }
    return lists;
}

}  // namespace tagging
