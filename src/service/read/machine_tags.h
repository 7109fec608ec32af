// Suggestions: the tags that models gave with too little confidence for them to be applied.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

using VisitSuggestion = std::function<void(const ItemSummary&, const TagHead& root, const Tagging&)>;

// For each tag that is suggested and not shown, the most confident suggestion; those in falling confidence.
void visit_suggestions(Visibility& visibility, const Item& item, const VisitSuggestion& visit);

// The same for a page of the items that have any, going down from the one before `after`.
void list_suggestions(Visibility& visibility, std::optional<std::string_view> tag, size_t max_items,
                      std::optional<ItemNumber> after, const VisitSuggestion& visit);

}  // namespace tagging
