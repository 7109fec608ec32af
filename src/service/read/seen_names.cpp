#include "service/read/seen_names.h"

#include "service/moderation/blocklist.h"

namespace tagging {

bool sees_merged_tag(Visibility& visibility, const TagHead& merged) {
    const std::vector<int32_t>& usage = visibility.usage();
    return merged.state == TagState::Visible &&
           (merged.listed || (static_cast<size_t>(merged.id) < usage.size() && usage[merged.id] > 0));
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
        for (Name& name : reader.store.all<Name>(pg::Where(Name::kByTag).is(root.tenant, member))) {
            const bool is_own = member == root.id && !name.is_synonym;
            if (is_own || !is_blocked(reader.store, reader.tenant, name.identity, name.spelling)) {
                names.push_back(std::move(name));
            }
        }
    }
    return names;
}

}  // namespace tagging
