// Rules by which the items of one tag count as those of another. Reads apply them, so no item is written.
#pragma once

#include "service/write/writer.h"

namespace tagging {

// These return false if they changed nothing.
bool add_implication(std::string_view tenant, std::string_view tag, std::string_view implies, Actor actor);
bool remove_implication(std::string_view tenant, std::string_view tag, std::string_view implies, Actor actor);

// Runs a merge of two roots. Throws 23514 if it makes a cycle or changes what the target implies, and 54000
// if it passes a limit.
void merge_with_implications(Writer& writer, TagId from, TagId into, const std::function<void()>& merge);

// Erases a tag's implications, both ways. An heir gets them in its place.
void retire_implications(Writer& writer, TagId tag, std::optional<TagId> heir = {});

}  // namespace tagging
