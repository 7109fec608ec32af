// The one write path. Whatever changes a tenant's rows does so through a Writer, which keeps the posting
// index and the outbox in step.
//
// Single calls never deadlock, because each takes its locks in this order: the tenant, its use of scopes,
// new tags by identity, items.
#pragma once

#include "core/base/json.h"
#include "core/records/event.h"
#include "service/access/keys.h"
#include "service/policy/policy.h"
#include "service/write/redirections.h"
#include "storage/index/change_sorter.h"

namespace tagging {

class Writer {
  public:
    // The store holds the tenant.
    Writer(pg::Store& store, HeldTenant tenant) : store_(store), tenant_(std::move(tenant)) {}

    pg::Store& store() { return store_; }
    HeldTenant& tenant() { return tenant_; }
    // Changes to items, tags and names go through ItemEdit or the methods below, which update the index.
    TenantTables& tables() { return tables_; }
    const Settings& settings() { return policy_.settings(); }
    Policy& policy() { return policy_; }

    // What it returns is valid until a tag is saved, or a name added or dropped.
    Vocabulary& vocabulary() { return vocabulary_; }

    // The root that a name leads to. If there is none, creates the tag from `draft`, whose tenant, id, slug
    // and time are filled in here, and whose name is the spelling unless it has one.
    struct Found {
        const TagHead& tag;
        bool created;
    };
    Found find_or_create_tag(const TypedName& name, Tag draft);
    // The same, whatever is pinned. Returns null if the name's identity leads to a tag.
    const TagHead* create_tag(const TypedName& name, Tag& draft);

    // These need the tenant held to curate. They emit no event.
    Tag load_tag(TagId id) { return tables_.tags.get(id); }
    void save_tag(Tag& tag);
    // Returns false, adding nothing, if the identity has a name with that pin.
    bool add_name(Name name);
    void drop_name(const Name& name);

    // It is told of those names, if a tracked column holds the tenant's tags.
    Redirections& redirections() { return redirections_; }

    // Waits for the tenant's other writers, and keeps them out from now on.
    void hold_alone();

    Changes& changes() { return changes_.changes(); }

    void emit(const Event& event);
    void emit_no_events() { silent_ = true; }
    [[nodiscard]] bool emits_events() const { return !silent_; }

    // Lets it write what only the rows of tracked tables may say.
    void speak_for_tracked_tables() { speaks_for_tables_ = true; }
    [[nodiscard]] bool speaks_for_tracked_tables() const { return speaks_for_tables_; }

    // Writes the events and the changes to the index. More may follow.
    void flush();

  private:
    void note_name(const Name& name);
    void forget_vocabulary();
    void flush_events();

    pg::Store& store_;
    HeldTenant tenant_;
    TenantTables tables_{store_, tenant_.id};
    VocabularyTables vocabulary_source_{store_, tenant_.id};
    Vocabulary vocabulary_{vocabulary_source_};
    Policy policy_{tables_, tenant_, vocabulary_};
    Redirections redirections_;
    ChangeSorter changes_;
    EventPacker events_;
    bool silent_ = false;
    bool speaks_for_tables_ = false;
};

// Throws 22001 if a spelling is too long to be pinned.
void check_pin(std::string_view spelling);

// Throws 25006 on a standby or in a read-only transaction.
void require_writable();

// Checks the right, holds the tenant, and runs `write`. Returns false if it skipped a missing tenant.
bool write_tenant(std::string_view tenant, Right right, Hold hold, IfMissing if_missing,
                  const std::function<void(Writer&)>& write);

// The same for a tracked table, whose writers need no right.
bool write_tenant_unchecked(std::string_view tenant, Hold hold, IfMissing if_missing,
                            const std::function<void(Writer&)>& write);

// The event's detail is all that there is to say of the tag, after what the caller has put there.
void emit_about_tag(Writer& writer, std::string_view kind, const Tag& tag, Actor actor,
                    JsonObject detail = {});

}  // namespace tagging
