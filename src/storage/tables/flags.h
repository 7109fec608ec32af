// The tables of users' flags on tags, and of the tags that flags have put in the review queue.
#pragma once

#include "storage/tables/tables.h"

namespace tagging {

struct Flag : pg::Stored {
    static inline const pg::TableName kTable{
        "flags", "tenant_id tag_id actor is_open reason", {"flags_pkey"}};

    TenantId tenant = 0;
    TagId tag = 0;
    std::string actor;
    bool is_open = true;
    std::optional<std::string> reason;

    auto fields() { return std::tie(tenant, tag, actor, is_open, reason); }
};

struct FlaggedTag : pg::Stored {
    static inline const pg::TableName kTable{
        "flagged_tags", "tenant_id tag_id queued_at", {"flagged_tags_pkey"}};

    TenantId tenant = 0;
    TagId tag = 0;
    Microseconds queued_at = 0;

    auto fields() { return std::tie(tenant, tag, queued_at); }
};

class FlagTable : TenantTable {
  public:
    using TenantTable::TenantTable;

    std::vector<Flag> on(std::span<const TagId> tags) {
        std::vector<Flag> flags;
        for (const TagId tag : tags) {
            store_.scan<Flag>(own().is(tag), [&](Flag& flag) { flags.push_back(std::move(flag)); });
        }
        return flags;
    }
    // In the order of their ids.
    std::vector<FlaggedTag> queued() { return store_.all<FlaggedTag>(own()); }

    void add(Flag flag) { store_.insert(flag); }
    void queue(FlaggedTag tag) { store_.insert(tag); }
    // Closes the flags on a root's members and takes it off the queue. Returns false if that changed nothing.
    bool close(TagId root, std::span<const TagId> members) {
        bool closed = false;
        for (Flag& flag : on(members)) {
            if (std::exchange(flag.is_open, false)) {
                store_.update(flag);
                closed = true;
            }
        }
        if (const auto queued = store_.find<FlaggedTag>(own().is(root))) {
            store_.erase(*queued);
            closed = true;
        }
        return closed;
    }
};

}  // namespace tagging
