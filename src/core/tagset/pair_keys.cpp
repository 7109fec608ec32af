#include "core/tagset/pair_keys.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/sorting.h"
#include "core/tagset/wide_lists.h"

namespace tagging {
namespace {

using Kind = Query::Kind;

// Two identities of 255 four-byte characters still fit an index entry.
std::string pair_key(std::string_view lower, std::string_view higher) {
    return concat("\x01", lower, "\x01", higher);
}

std::string marked_key(std::string_view identity) {
    return concat("\x02", identity);
}

bool is_tag(const Query& query) {
    return query.kind == Kind::Name && !wide_list_of(query.identity);
}

Query term_for(const std::string& key) {
    return {Kind::Name, {}, key, key, {}};
}

// The identities are in order, and so is the result.
std::vector<std::string> paired_among(std::vector<std::string> identities, std::optional<TagSet> common) {
    if (!common || identities.size() < 2) {
        return identities;
    }
    std::vector<std::string> listed;
    TagSet::Cursor cursor = common->begin();
    for (std::string& identity : identities) {
        if (cursor.seek(identity)) {
            listed.push_back(std::move(identity));
        }
    }
    return listed;
}

// Of two or more distinct identities, in order.
Query all_of(const std::vector<std::string>& identities) {
    std::vector<Query> marked;
    marked.reserve(identities.size());
    for (const std::string& identity : identities) {
        marked.push_back(term_for(marked_key(identity)));
    }
    std::vector<Query> ways;
    ways.push_back(list_of(Kind::And, std::move(marked)));
    if (identities.size() <= kMaxTagsInPairedSet) {
        // A ring of pairs covers every tag twice, which gives the scan a rare pair to start from.
        std::vector<Query> pairs;
        for (size_t i = 1; i < identities.size(); ++i) {
            pairs.push_back(term_for(pair_key(identities[i - 1], identities[i])));
        }
        if (identities.size() > 2) {
            pairs.push_back(term_for(pair_key(identities.front(), identities.back())));
        }
        ways.push_back(list_of(Kind::And, std::move(pairs)));
    }
    return list_of(Kind::Or, std::move(ways));
}

}  // namespace

std::vector<std::string> pair_keys_of(TagSet set, std::optional<TagSet> common) {
    std::vector<std::string> identities;
    identities.reserve(set.size());
    for (const packed::Tag& tag : set) {
        identities.emplace_back(tag.identity);
    }
    identities = paired_among(std::move(identities), common);
    std::vector<std::string> keys;
    for (size_t lower = 0; lower < identities.size(); ++lower) {
        if (identities.size() > kMaxTagsInPairedSet) {
            keys.push_back(marked_key(identities[lower]));
            continue;
        }
        for (size_t higher = lower + 1; higher < identities.size(); ++higher) {
            keys.push_back(pair_key(identities[lower], identities[higher]));
        }
    }
    return keys;
}

Query with_pair_keys(Query query, std::optional<TagSet> common) {
    std::vector<std::string> identities;
    for (Query& child : query.children) {
        if (is_tag(child)) {
            identities.push_back(child.identity);
        } else {
            child = with_pair_keys(std::move(child), common);
        }
    }
    sort_unique(identities);
    identities = paired_among(std::move(identities), common);
    if (query.kind != Kind::And || identities.size() < 2) {
        return query;
    }
    std::erase_if(query.children, [&identities](const Query& child) {
        return is_tag(child) && std::ranges::binary_search(identities, child.identity);
    });
    query.children.push_back(all_of(identities));
    return list_of(Kind::And, std::move(query.children));
}

}  // namespace tagging
