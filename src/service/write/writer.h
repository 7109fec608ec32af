// The one write path. Whatever changes a tenant's rows does so through a Writer, which keeps the posting
// index and the outbox in step.
//
// Single calls never deadlock, because each takes its locks in this order: the tenant, its use of scopes,
// new tags by identity, items.
#pragma once

#include "core/index/changes.h"
#include "core/records/event.h"
#include "service/access/rights.h"
#include "service/moderation/policy.h"
#include "storage/index/change_sorter.h"
#include "storage/tables/settings.h"
#include "storage/tables/tenants.h"
#include "storage/tables/vocabulary.h"

namespace tagging {

// A name as someone typed it.
struct TypedName {
    explicit TypedName(std::string_view name);  // throws as slug_of does

    std::string_view spelling;  // trimmed
    std::string slug;
    std::string identity;
};

class Writer {
  public:
    // The store holds the tenant.
    Writer(pg::Store& store, Tenant tenant);

    pg::Store& store() { return store_; }
    Tenant& tenant() { return tenant_; }
    const Settings& settings();
    // Has checks go by these settings. For a writer that only tries edits, and saves none.
    void suppose(const Settings& settings) { settings_ = settings; }
    Policy& policy() { return policy_; }

    // What it hands out is valid until a tag is saved, or a name added or dropped.
    Vocabulary& vocabulary() { return vocabulary_; }

    // The root that a name leads to. If there is none, creates the tag from `draft`, whose tenant, id, slug
    // and time are filled in here, and whose name is the spelling unless it has one.
    struct Found {
        const TagHead& tag;
        bool created;
    };
    Found find_or_create_tag(const TypedName& name, Tag draft);
    // Throws what creating a tag of that name would.
    void check_new_tag(const TypedName& name);

    // Throws 22001 for a slug that the tenant does not allow a tag to have.
    void check_tag_length(std::string_view slug);

    // These need the tenant held to curate. They emit no event.
    Tag load_tag(TagId id);
    void save_tag(Tag& tag);
    // Returns false, adding nothing, if the identity has a name with that pin.
    bool add_name(Name name);
    void drop_name(const Name& name);

    Changes& changes() { return changes_.changes(); }

    void emit(const Event& event);
    void emit_no_events() { silent_ = true; }
    [[nodiscard]] bool emits_events() const { return !silent_; }

    // Writes the events and the changes to the index. More may follow.
    void flush();

  private:
    void insert_name(Name& name);
    void forget_vocabulary();
    void flush_events();

    pg::Store& store_;
    Tenant tenant_;
    std::optional<Settings> settings_;
    VocabularyTables tables_{store_, tenant_.id};
    Vocabulary vocabulary_{tables_};
    Policy policy_{*this};
    ChangeSorter changes_;
    EventPacker events_;
    bool silent_ = false;
};

// Throws 25006 on a standby or in a read-only transaction.
void require_writable();

// Checks the right, holds the tenant, and runs `write`. Returns false if it skipped a missing tenant.
bool write_tenant(std::string_view tenant, Right right, Hold hold, IfMissing if_missing,
                  const std::function<void(Writer&)>& write);

}  // namespace tagging
