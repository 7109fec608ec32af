// Finding a tenant, and holding it for a write until the transaction ends.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

enum class Hold : uint8_t {
    Write,   // shared with every writer and one curator
    Curate,  // one at a time, beside writers: for changes to the vocabulary, and imports
    Sweep,   // alone: for changes that must reach every item of a kind
    Move,    // the same, whatever the tenant's presence
};

enum class IfMissing : uint8_t { Skip, Create };

struct HeldTenant : Tenant {
    bool is_new = false;    // this call has created it, so no other session can reach it
    bool is_alone = false;  // no other transaction is writing to it
};

std::optional<Tenant> find_tenant(pg::Store& store, std::string_view name);

// In the order of their names: all, or those with one of some names.
void for_each_tenant(pg::Store& store, const std::optional<pg::Texts>& names, auto visit) {
    scan_matching<Tenant>(store, pg::Where(Tenant::kByName), names, visit);
}

// The objid of a tenant's lock in pg_locks.
Oid lock_id_of(pg::Store& store, std::string_view name);

// Throws 55006, on which a caller should try again.
[[noreturn]] void fail_on_absence(const Tenant& tenant);

// Leaves the store with a snapshot that shows what earlier holders did, or else raises 40001.
std::optional<HeldTenant> hold_tenant(pg::Store& store, std::string_view name, Hold hold,
                                      IfMissing if_missing);

// Must come before the caller's other writes: it can wait for a curator, who may be waiting for those.
void note_use_of_scopes(pg::Store& store, Tenant& tenant);
// On the same condition. `change` is given the latest definitions.
void change_fields(pg::Store& store, Tenant& tenant, const std::function<void(std::vector<Field>&)>& change);
// The tenant must be held for a sweep.
void note_use_of_rules(pg::Store& store, Tenant& tenant);

Microseconds current_time();

// The last result of current_time, and so the latest time that this connection has stored.
Microseconds last_time_given();

void forget_tenant_locks();

}  // namespace tagging
