// What a tenant's moderation allows a write to do. In a tenant that has none, no check reads a row.
#pragma once

#include <set>

#include "service/moderation/rate_limit.h"

namespace tagging {

class Writer;
struct TypedName;

class Policy {
  public:
    explicit Policy(Writer& writer) : writer_(writer) {}

    // These throw 23514.
    void check_not_blocked(std::string_view identity, std::string_view spelling);
    void check_not_blocked(const TagHead& root);
    // For a name that a tagger gives. `root` is where it leads, if anywhere.
    void check_name(const TypedName& name, const TagHead* root);
    // For a tag that is new to an item.
    void check_tag_on(std::string_view item, const TagHead& root);

    // For each new tagging. Throws 53400.
    void count(const Tagging& tagging);

    // True if a tag that the actor creates must wait for review, since they have too few accepted taggings.
    bool reviews_new_tags(Source source, std::optional<std::string_view> actor);
    // Counts a tagging that is yet to be written towards its actor's trust.
    void credit(std::string_view item, const TagHead& root, const Tagging& tagging);

    void flush();

  private:
    // The items and visible tags of an actor's taggings, up to as many as earn trust.
    using Accepted = std::set<std::pair<std::string, TagId>>;

    Accepted& accepted_of(std::string_view actor);
    bool credit(Accepted& accepted, std::string_view item, const TagHead& root, const Tagging& tagging);
    bool earns_trust(const Accepted& accepted);
    const std::vector<std::string>& types_with_allowlists();

    Writer& writer_;
    std::optional<std::vector<std::string>> types_with_allowlists_;
    std::optional<RateLimit> rate_limit_;
    std::map<std::string, Accepted> accepted_by_actor_;
};

}  // namespace tagging
