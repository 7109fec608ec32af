#include "core/tagset/wide_lists.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/tagset/tagset.h"

namespace tagging {
namespace {

using Kind = Query::Kind;

// Neither an identity nor a key of pair_keys.h starts so.
constexpr std::string_view kWideListMark = "\x03";

// The name in `a` under an Or, or in `!a` under an And: "!a & !b" is "!(a | b)".
const Query* alternative_in(const Query& operand, Kind list) {
    const bool negated = operand.kind == Kind::Not;
    const Query& inner = negated ? operand.children.front() : operand;
    return inner.kind == Kind::Name && list == (negated ? Kind::And : Kind::Or) ? &inner : nullptr;
}

}  // namespace

Query with_wide_lists(Query query, std::vector<std::string>& wide_lists) {
    for (Query& child : query.children) {
        child = with_wide_lists(std::move(child), wide_lists);
    }
    const auto is_member = [list = query.kind](const Query& operand) {
        const Query* name = alternative_in(operand, list);
        return name != nullptr && !wide_list_of(name->identity);
    };
    if (static_cast<size_t>(std::ranges::count_if(query.children, is_member)) <= kMaxSeparateNames) {
        return query;
    }
    TagSetBuilder members;
    for (const Query& child : query.children) {
        if (is_member(child)) {
            members.add_slug(alternative_in(child, query.kind)->slug);
        }
    }
    const std::string key = concat(kWideListMark, wide_lists.size());
    wide_lists.push_back(members.finish());
    Query wide_list{Kind::Name, {}, key, key, {}};
    std::erase_if(query.children, is_member);
    query.children.push_back(query.kind == Kind::And ? negation_of(std::move(wide_list))
                                                     : std::move(wide_list));
    return list_of(query.kind, std::move(query.children));
}

std::optional<size_t> wide_list_of(std::string_view identity) {
    if (!identity.starts_with(kWideListMark)) {
        return std::nullopt;
    }
    return std::stoul(std::string(identity.substr(kWideListMark.size())));
}

}  // namespace tagging
