#include "service/read/seen_names.h"

namespace tagging {
namespace {

bool sees_merged_tag(Visibility& visibility, const TagHead& merged) {
    const std::span<const int32_t> usage = visibility.usage();
    const auto is_implied_by_seen_tag = [&] {
        Reader& reader = visibility.reader();
        std::vector<TagId> implying;
        reader.implied.add_linked(merged.id, Link::Implying, implying);
        return std::ranges::any_of(implying, [&](TagId tag) {
            return visibility.items_of(reader.vocabulary.merges().root_for(tag)).value_or(0) > 0;
        });
    };
    return merged.state == TagState::Visible &&
           (merged.listed || Merges::count_in(usage, merged.id) > 0 ||
            (visibility.reader().implied.any() && is_implied_by_seen_tag()));
}

}  // namespace

bool is_seen_by_everyone(pg::Store& store, const Tenant& tenant, const TagHead& tag) {
    bool seen = false;
    read_tenant(store, tenant.name, [&](Reader& reader) {
        const Viewpoint anyone{SeenScopes(std::nullopt)};
        Visibility visibility(reader, anyone);
        seen = tag.merged_into ? sees_merged_tag(visibility, tag) : visibility.items_of(tag.id).has_value();
    });
    return seen;
}

std::vector<Name> seen_names_of(Visibility& visibility, const TagHead& root) {
    Reader& reader = visibility.reader();
    std::vector<Name> names;
    for (const TagId member : reader.vocabulary.members_of(root.id)) {
        // Under a hidden root, a member's items may be other people's.
        if (member != root.id && (root.state != TagState::Visible ||
                                  !sees_merged_tag(visibility, reader.vocabulary.tag(member)))) {
            continue;
        }
        for (Name& name : reader.tags.names_of(member)) {
            const bool is_own = member == root.id && !name.is_synonym;
            if (is_own || (!name.is_private && !(reader.tenant.has_rules &&
                                                 reader.blocklist.blocks(name.identity, name.spelling)))) {
                names.push_back(std::move(name));
            }
        }
    }
    return names;
}

std::vector<Name> names_of_members(Reader& reader, TagId root) {
    std::vector<Name> names;
    for (const TagId member : reader.vocabulary.members_of(root)) {
        std::ranges::move(reader.tags.names_of(member), std::back_inserter(names));
    }
    return names;
}

}  // namespace tagging
