// Refuses the writes that a tenant's settings, blocklist, allowlists or rate limit forbid, and decides which
// new tags wait for review. It reads neither list for a tenant that never had one.
#pragma once

#include <map>
#include <set>

#include "service/access/reader.h"
#include "storage/tables/settings.h"

namespace tagging {

class Policy {
  public:
    Policy(TenantTables& tables, const HeldTenant& tenant, Vocabulary& vocabulary)
        : tables_(tables), tenant_(tenant), vocabulary_(vocabulary) {}

    const Settings& settings();
    // Makes the checks use these settings. For a writer that only tries edits, and saves none.
    void suppose(const Settings& settings) { settings_ = settings; }

    // They are read once, so ask only after any change to them.
    const Groups& groups();

    // Reads both now, and not while others wait for their turn to number an item.
    void load() {
        settings();
        groups();
    }

    // Throws 22001 for a slug that is longer than the tenant allows.
    void check_tag_length(std::string_view slug);
    // Throws what creating a tag of that name would.
    void check_new_tag(const TypedName& name);

    // These throw 23514.
    void check_not_blocked(std::string_view identity, std::string_view spelling);
    void check_not_blocked(const TagHead& root);
    // For a name that a tagger gives. `root` is where it leads, if anywhere.
    void check_name(const TypedName& name, const TagHead* root);
    // For a tag that is new to an item.
    void check_tag_on(std::string_view item, const TagHead& root);

    // Counts a new tagging against the rate limit, unless it is dated before the period. Throws 53400.
    void count(const Tagging& tagging);

    // True if a tag that the actor creates must wait for review, since they have too few accepted taggings.
    bool reviews_new_tags(Source source, std::optional<std::string_view> actor);
    // Counts a tagging towards its actor's trust. Returns false if it is not one that counts.
    bool credit(std::string_view item, const TagHead& root, const Tagging& tagging);

    void flush();

  private:
    // The items and visible tags of an actor's taggings, up to as many as earn trust.
    using Accepted = std::set<std::pair<std::string, TagId>>;

    Accepted& accepted_of(std::string_view actor);
    bool is_trusted(std::string_view actor);

    // An actor's taggings within the rate limit's period.
    struct Rate {
        int64_t stored = 0;
        int32_t added = 0;
    };
    Microseconds rate_period();

    TenantTables& tables_;
    const HeldTenant& tenant_;
    Vocabulary& vocabulary_;
    std::optional<Settings> settings_;
    std::optional<Groups> groups_;
    std::optional<std::vector<std::string>> types_with_allowlists_;
    std::optional<Microseconds> rate_period_start_;
    std::map<std::string, Rate> rate_by_actor_;
    std::map<std::string, Accepted> accepted_by_actor_;
};

}  // namespace tagging
