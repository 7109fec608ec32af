#include "storage/cache/implied.h"

namespace tagging {

std::string ImpliedCounts::key_for(std::span<const std::string> scopes) {
    std::string key;
    for (const std::string& scope : scopes) {
        key.append(scope).push_back('\0');
    }
    return key;
}

size_t ImpliedCounts::bytes() const {
    return scopes.size() * 2 * sizeof(std::string) + by_place.bytes();
}

void Implied::note(const Fragment& change) {
    // Past this many, starting over is the quicker.
    constexpr size_t kMaxFlipped = 4096;
    const ListKind kind = kind_of(change.list);
    const bool is_about_items =
        (kind == ListKind::Forward || kind == ListKind::Scope || kind == ListKind::Restricted) &&
        (families.size() + counts.size() > 0 || overlapping.has_any_at_hand());
    if (kind == ListKind::Implication || kind == ListKind::Merged || concealed_flips.size() > kMaxFlipped) {
        *this = {};
        return;
    }
    if (!is_about_items && kind != ListKind::Concealed) {
        return;
    }
    static std::vector<Entry> entries;
    entries.clear();
    decode(change, entries);
    for (const Entry entry : entries) {
        const auto number = static_cast<int32_t>(entry.major);
        if (kind == ListKind::Concealed) {
            concealed_flips.push_back(number);
        } else if (kind == ListKind::Forward) {
            flips[number].tags.push_back(static_cast<TagId>(entry.minor));
        } else if (kind == ListKind::Scope) {
            flips[number].scopes.emplace_back(text_in(change.list));
        } else {
            flips[number].restricted ^= true;
        }
    }
    noted_flips += entries.size();
    if (noted_flips > 4 * kMaxFlipped) {
        families = {};
        counts = {};
        overlapping = {};
        flips = {};
        noted_flips = 0;
    }
}

size_t Implied::own_bytes() const {
    constexpr size_t kUsualBytesPerFlip = 64;
    return page_bytes + pages.capacity() * sizeof(void*) + ancestors.bytes() + overlapping.bytes() +
           (with_concealed_descendant.size() + noted_flips) * kUsualBytesPerFlip +
           (place_by_tag.size() + tag_by_place.size() - 1) * sizeof(TagId);
}

}  // namespace tagging
