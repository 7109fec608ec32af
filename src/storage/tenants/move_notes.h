// While a tenant is copied to another shard, its writers note the key of each row that they change.
// sql/service/64_moves.sql reads the notes.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

struct MoveNote : pg::Stored {
    static inline const pg::TableName kTable{
        "move_notes", "tenant_id bytes id part key", {"move_notes_pkey"}};

    TenantId tenant = 0;
    int32_t bytes = 0;
    int64_t id = 0;
    std::string part;
    std::string key;

    auto fields() { return std::tie(tenant, bytes, id, part, key); }
};

// Both do nothing unless the tenant is being copied. The first lasts as long as the store.
void note_writes_for_move(pg::Store& store, const Tenant& tenant);
void note_forgotten_actor(pg::Store& store, const Tenant& tenant, std::string_view actor);

}  // namespace tagging
