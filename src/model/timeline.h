// Applications by time, latest first.
#pragma once

#include "storage/index_reader.h"

namespace tagging {

// Visits the distinct (time, item) entries that some timelines have before `end`, until `visit` returns
// false.
void walk_back(IndexReader& index, const std::vector<std::string>& lists, Entry end,
               const std::function<bool(Entry)>& visit);

// The timelines of a root's group.
std::vector<std::string> timelines_of(Vocabulary& vocabulary, TagId root);

}  // namespace tagging
