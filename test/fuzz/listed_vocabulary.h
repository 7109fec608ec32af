// A vocabulary for search boxes, from a plain list of names.
#pragma once

#include <algorithm>
#include <map>

#include "core/query/search_box.h"

namespace tagging {

class ListedVocabulary final : public SeenVocabulary {
  public:
    // The first name of an identity is kept.
    void add(std::string_view name) {
        const TypedName typed(name);
        tags_.try_emplace(typed.identity, Found{typed.slug, {std::string(name)}});
    }

    bool has_tag_under(const Prefix& prefix) override {
        ++look_ups;
        return std::ranges::any_of(tags_, [&](const auto& tag) {
            return prefix.matches(tag.second.slug, tag.second.spellings.front());
        });
    }

    bool may_have_name_from(const std::string& identity) override {
        const auto next = tags_.lower_bound(identity);
        return !prunes || (next != tags_.end() && next->first.starts_with(identity));
    }

    size_t look_ups = 0;
    bool prunes = true;

  private:
    std::optional<Found> find_by(const std::string& identity, std::string_view /*spelling*/) override {
        ++look_ups;
        const auto found = tags_.find(identity);
        return found != tags_.end() ? std::optional(found->second) : std::nullopt;
    }

    std::map<std::string, Found> tags_;
};

}  // namespace tagging
