// One tenant's part of each table, as readers and writers are given it.
#pragma once

#include "storage/tables/allowlists.h"
#include "storage/tables/blocklist.h"
#include "storage/tables/flags.h"
#include "storage/tables/groups.h"
#include "storage/tables/implications.h"
#include "storage/tables/items.h"
#include "storage/tables/merges.h"
#include "storage/tables/rate_buckets.h"
#include "storage/tables/tags.h"

namespace tagging {

struct TenantTables {
    pg::Store& store;
    TenantId tenant_id;

    ItemTable items{store, tenant_id};
    TagTable tags{store, tenant_id};
    MergeTable merges{store, tenant_id};
    ImplicationTable implications{store, tenant_id};
    Blocklist blocklist{store, tenant_id};
    Allowlists allowlists{store, tenant_id};
    GroupTable groups{store, tenant_id};
    FlagTable flags{store, tenant_id};
    RateBuckets rate_buckets{store, tenant_id};
};

}  // namespace tagging
