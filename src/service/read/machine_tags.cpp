#include "service/read/machine_tags.h"

#include <unordered_set>

#include "core/names/name.h"
#include "service/read/page.h"

namespace tagging {
namespace {

struct Suggested {
    const TagHead* root;
    Tagging tagging;
};

// `only` is a root, or null for all.
std::vector<Suggested> suggestions_on(Visibility& visibility, const Item& item, const TagHead* only) {
    std::vector<Suggested> suggestions;
    std::unordered_set<TagId> covered;
    for (Tagging& tagging : item.taggings()) {
        const TagHead& root = visibility.reader().vocabulary.root_of(tagging.tag);
        if (visibility.sees(root, tagging)) {
            covered.insert(root.id);
        } else if (visibility.sees_suggestion(root, tagging) && (only == nullptr || only->id == root.id)) {
            suggestions.push_back({&root, std::move(tagging)});
        }
    }
    std::ranges::stable_sort(suggestions, std::greater(),
                             [](const Suggested& one) { return one.tagging.confidence; });
    std::erase_if(suggestions, [&](const Suggested& one) { return !covered.insert(one.root->id).second; });
    return suggestions;
}

ItemSet items_that_may_have_suggestions(Reader& reader, const TagHead* root) {
    ItemSet items = reader.index.items_with_suggestions();
    if (root == nullptr) {
        return items;
    }
    return intersection_of(
        {items, reader.index.items_with_suggested_or_rejected(reader.vocabulary.members_of(root->id))});
}

}  // namespace

void visit_suggestions(Visibility& visibility, const Item& item, const VisitSuggestion& visit) {
    for (const auto& [root, tagging] : suggestions_on(visibility, item, nullptr)) {
        visit(item, *root, tagging);
    }
}

void list_suggestions(Visibility& visibility, std::optional<std::string_view> tag, size_t max_items,
                      std::optional<ItemNumber> after, const VisitSuggestion& visit) {
    Reader& reader = visibility.reader();
    // As in a search, a name that no tag could have matches nothing.
    const TagHead* only = tag && try_slug_of(*tag) ? reader.vocabulary.find(*tag) : nullptr;
    if (tag && only == nullptr) {
        return;
    }

    Page<std::vector<Suggested>> page(visibility, max_items,
                                      [&](const ItemSummary& item, const auto& suggestions) {
                                          for (const auto& [root, tagging] : suggestions) {
                                              visit(item, *root, tagging);
                                          }
                                      });
    const ItemSet items = visibility.reachable({items_that_may_have_suggestions(reader, only)});
    reader.index.descend(items, after ? *after - 1 : reader.index.highest_item(), [&](ItemNumber number) {
        auto item = reader.items.item(number);
        std::vector<Suggested> suggestions = suggestions_on(visibility, item, only);
        return suggestions.empty() || page.offer(static_cast<ItemSummary&&>(item), std::move(suggestions));
    });
    page.finish();
}

}  // namespace tagging
