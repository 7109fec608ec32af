// What a tenant's moderation allows a write to do. In a tenant that has none, no check reads a row.
#pragma once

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

    // How many more accepted taggings the actor needs before their new tags go unreviewed.
    int64_t taggings_until_trusted(Source source, std::optional<std::string_view> actor);

    void flush();

  private:
    bool is_blocked(std::string_view identity);
    const std::vector<std::string>& types_with_allowlists();

    Writer& writer_;
    std::optional<std::vector<std::string>> types_with_allowlists_;
    std::optional<RateLimit> rate_limit_;
};

}  // namespace tagging
