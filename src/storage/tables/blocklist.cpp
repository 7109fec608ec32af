#include "storage/tables/blocklist.h"

#include <algorithm>

#include "storage/tables/final_minus.h"

namespace tagging {

// The prefixes `ad`, `ad-` and `ad.` have one identity. Those that are blocked later have this after it in
// their keys, once or twice. Only a row's spelling says which of them it is.
constexpr char kLaterPrefixMark = ' ';

std::optional<BlockedName> Blocklist::find_name(std::string_view identity) {
    const std::vector<BlockedName> old =
        rows_that_gained_minus<BlockedName>(store_, own().is(false), identity);
    return old.empty() ? store_.find<BlockedName>(own().is(false, identity)) : old.front();
}

bool Blocklist::blocks(std::string_view identity, std::string_view name) {
    if (find_name(identity)) {
        return true;
    }
    // A blocked prefix of the identity is also a prefix of the nearest entry before it. No other key sorts
    // between a text with the mark and that text with the byte after the mark.
    constexpr char kAfterMark = kLaterPrefixMark + 1;
    std::string end = std::string(identity) + kAfterMark;
    while (const auto nearest = store_.find<BlockedName>(own().is(true).before(end).backward())) {
        const std::string key = nearest->identity.substr(0, nearest->identity.find(kLaterPrefixMark));
        if (identity.starts_with(key) && Prefix::of_typed(nearest->spelling).matches(slug_of(name), name)) {
            return true;
        }
        const std::string shared(identity.begin(), std::ranges::mismatch(identity, key).in1);
        end = std::min(nearest->identity, shared + kAfterMark);
    }
    return false;
}

std::optional<BlockedName> Blocklist::find(const BlockedName& entry) {
    if (!entry.is_prefix) {
        return find_name(entry.identity);
    }
    const std::string marked = entry.identity + kLaterPrefixMark;
    // 0.1.0 kept the dot of `v1.` in the key.
    for (const std::string& key : {entry.identity, marked, marked + kLaterPrefixMark, entry.identity + '.'}) {
        std::optional<BlockedName> row = store_.find<BlockedName>(own().is(true, key));
        if (row && Prefix::of_typed(row->spelling) == Prefix::of_typed(entry.spelling)) {
            return row;
        }
    }
    return std::nullopt;
}

void Blocklist::add(BlockedName entry) {
    entry.tenant = tenant_;
    while (store_.find<BlockedName>(own().is(entry.is_prefix, entry.identity))) {
        entry.identity += kLaterPrefixMark;
    }
    store_.insert(entry);
    store_.advance();
}

}  // namespace tagging
