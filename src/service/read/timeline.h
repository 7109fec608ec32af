// Taggings by time.
#pragma once

#include "service/access/visibility.h"

namespace tagging {

// Visits the distinct (time, item) entries that some timelines have before `end`, latest first, until `visit`
// returns false.
void walk_back(IndexReader& index, const std::vector<std::string>& lists, Entry end,
               const std::function<bool(Entry)>& visit);

// The timelines of a root's members.
std::vector<std::string> timelines_of(Vocabulary& vocabulary, TagId root);

// A root's earliest tagging that is seen. The viewpoint must have no permit.
std::optional<Tagging> first_use_of(Visibility& visibility, const TagHead& root);

}  // namespace tagging
