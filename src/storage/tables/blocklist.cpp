#include "storage/tables/blocklist.h"

#include <algorithm>

#include "core/names/name.h"

namespace tagging {

// The prefixes `ad` and `ad-` have one identity. Whichever is blocked second has this after it in its key.
// Only a row's spelling says which of the two it is.
constexpr char kSecondPrefixMark = ' ';

bool Blocklist::blocks(std::string_view identity, std::string_view name) {
    if (store_.find<BlockedName>(own().is(false, identity))) {
        return true;
    }
    // A blocked prefix of the identity is also a prefix of the nearest entry before it. No key sorts between
    // a text with the mark and that text with the byte after the mark.
    constexpr char kAfterMark = kSecondPrefixMark + 1;
    std::string end = std::string(identity) + kAfterMark;
    while (const auto nearest = store_.find<BlockedName>(own().is(true).before(end).backward())) {
        const Prefix prefix = Prefix::of_typed(nearest->spelling);
        if (prefix.matches(slug_of(name))) {
            return true;
        }
        const std::string shared(identity.begin(), std::ranges::mismatch(identity, prefix.identity).in1);
        end = std::min(nearest->identity, shared + kAfterMark);
    }
    return false;
}

std::optional<BlockedName> Blocklist::find(const BlockedName& entry) {
    if (!entry.is_prefix) {
        return store_.find<BlockedName>(own().is(false, entry.identity));
    }
    for (const std::string& key : {entry.identity, entry.identity + kSecondPrefixMark}) {
        std::optional<BlockedName> row = store_.find<BlockedName>(own().is(true, key));
        if (row && Prefix::of_typed(row->spelling) == Prefix::of_typed(entry.spelling)) {
            return row;
        }
    }
    return std::nullopt;
}

void Blocklist::add(BlockedName entry) {
    entry.tenant = tenant_;
    if (store_.find<BlockedName>(own().is(entry.is_prefix, entry.identity))) {
        entry.identity += kSecondPrefixMark;
    }
    store_.insert(entry);
    store_.advance();
}

}  // namespace tagging
