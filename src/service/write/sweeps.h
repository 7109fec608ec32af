// Sweeps: changes to every item of a kind. The tenant's other writers wait for them.
#pragma once

#include "service/write/item_edit.h"

namespace tagging {

// Whether a sweep may have anything to do, by what is committed. One that has not need not wait for open
// writes: it counts as having come before them. Checks the right, as write_tenant does.
bool sweep_has_work(std::string_view name, Right right, const std::function<bool(Reader&)>& finds_work);

// The first items of a set from the index, which includes this writer's changes so far.
std::vector<ItemNumber> find_items(Writer& writer, const std::function<ItemSet(Reader&)>& select,
                                   size_t limit = SIZE_MAX);

// Edits each, and flushes often enough to keep memory bounded. Returns how many there are.
int64_t sweep_items(Writer& writer, std::span<const ItemNumber> items, Actor actor,
                    const std::function<void(ItemEdit&)>& edit);

// These return the number of items that they changed.
int64_t move_scope(std::string_view tenant, std::string_view from, std::string_view into, Actor actor);
int64_t delete_scope(std::string_view tenant, std::string_view scope, Actor actor);

}  // namespace tagging
