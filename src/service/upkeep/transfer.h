// What the export, import and move of a tenant cannot do in SQL. All of it is for the database's owner.
#pragma once

#include "storage/outbox/outbox.h"
#include "storage/tables/row_checks.h"

namespace tagging {

// Blocks the tenant's other writers, even during a move. Creates it if it is missing.
TenantId hold_alone(std::string_view tenant);

// Throws 22023 unless the rows that an import has loaded are safe to use.
void check_loaded_rows(std::string_view tenant);

// For a copy that is catching up. The first is for rows that are about to go, and the second checks new ones.
void unindex_old_rows(std::string_view tenant, const SomeRows& rows);
void index_new_rows(std::string_view tenant, const SomeRows& rows);

// For a copy that has caught up. Until then, old and new rows together can form a cycle.
void check_new_chains(std::string_view tenant, std::span<const TagId> tags);

// Takes an actor out of what a move has copied, apart from the rows.
void forget_in_copy(std::string_view tenant, std::string_view actor);

void check_route(std::string_view tenant);

void drop_events(std::string_view tenant);

void announce_import(std::string_view tenant);

// Visits the next page of a tenant's rows of the outbox, in order. No rows means that none is left.
void visit_packed_events(std::string_view tenant, Seq after,
                         const std::function<void(Seq last_seq, const OutboxRow&)>& visit);

void append_packed_events(std::string_view tenant, Microseconds at, std::string_view packed);

}  // namespace tagging
