#include "storage/tables/implications.h"

#include <unordered_set>

namespace tagging {

Implication ImplicationTable::add(TagId tag, TagId implied) {
    Implication row{{}, tenant_, next_number<Implication>(store_, tenant_), tag, implied};
    if (row.id > kMaxImplications) {
        int32_t count = 0;
        for_each([&](const Implication& /*unused*/) { ++count; });
        if (count >= kMaxImplications) {
            throw Error(sqlstate::kPastLimit, "too many implications in one tenant",
                        concat("The limit is ", kMaxImplications, "."));
        }
    }
    store_.insert(row);
    return row;
}

void ImplicationGraph::add_neighbours(TagId root, Link link, std::vector<TagId>& roots) {
    const Merges& merges = vocabulary_.merges();
    const size_t first = roots.size();
    if (merges.involves(root)) {
        std::ranges::for_each(merges.members_of(root),
                              [&](TagId member) { add_linked(member, link, roots); });
    } else {
        add_linked(root, link, roots);
    }
    for (TagId& tag : std::span(roots).subspan(first)) {
        tag = merges.root_for(tag);
    }
}

std::vector<TagId> ImplicationGraph::neighbours(TagId root, Link link) {
    std::vector<TagId> roots;
    add_neighbours(root, link, roots);
    sort_unique(roots);
    return roots;
}

std::vector<TagId> ImplicationGraph::reached_from(std::span<const TagId> starts, Link link) {
    std::vector<TagId> waiting;
    std::unordered_set<TagId> reached;
    std::ranges::for_each(starts, [&](TagId root) { add_neighbours(root, link, waiting); });
    while (!waiting.empty()) {
        pg::check_for_interrupts();
        const TagId next = waiting.back();
        waiting.pop_back();
        if (reached.insert(next).second) {
            add_neighbours(next, link, waiting);
        }
    }
    std::vector<TagId> roots(reached.begin(), reached.end());
    std::ranges::sort(roots);
    return roots;
}

void StoredImplications::add_linked(TagId tag, Link link, std::vector<TagId>& tags) {
    if (link == Link::Implying) {
        std::ranges::transform(table_.of(tag, link), std::back_inserter(tags), &Implication::tag);
        return;
    }
    const auto [known, is_new] = implied_.try_emplace(tag);
    if (is_new) {
        std::ranges::transform(table_.of(tag, link), std::back_inserter(known->second),
                               &Implication::implied);
    }
    tags.insert(tags.end(), known->second.begin(), known->second.end());
}

// The steps in the longest chain from a root.
size_t StoredImplications::height_of(TagId root, size_t steps_taken) {
    const auto known = heights_.find(root);
    size_t height = known != heights_.end() ? known->second : 0;
    if (steps_taken + height > kMaxImplicationDepth) {
        throw Error(sqlstate::kPastLimit, "chain of implications is too long",
                    concat("The limit is ", kMaxImplicationDepth, " steps."));
    }
    if (known == heights_.end()) {
        for (const TagId implied : neighbours(root, Link::Implied)) {
            height = std::max(height, 1 + height_of(implied, steps_taken + 1));
        }
        heights_.emplace(root, height);
    }
    return height;
}

void StoredImplications::check_limits(TagId root) {
    height_of(root, 0);
    if (ancestors(root).size() > kMaxAncestors) {
        throw Error(
            sqlstate::kPastLimit, "a tag would imply too many others",
            concat("The limit is ", kMaxAncestors, ", counting those that it implies through others."));
    }
}

}  // namespace tagging
