#include "service/read/websearch.h"

#include <map>

#include "core/query/search_box.h"
#include "service/read/seen_names.h"
#include "storage/tables/name_resolution.h"

namespace tagging {
namespace {

// It works out each tag and each prefix once, however often a text repeats them.
class TenantVocabulary final : public SeenVocabulary {
  public:
    explicit TenantVocabulary(Visibility& visibility)
        : visibility_(visibility), vocabulary_(visibility.reader().vocabulary) {}

    bool has_tag_under(const Prefix& prefix) override {
        const auto [place, is_new] = by_prefix_.try_emplace(prefix);
        if (is_new) {
            place->second = std::ranges::any_of(vocabulary_.with_prefix(prefix), [&](TagId root) {
                pg::check_for_interrupts();
                return visibility_.items_of(root).has_value();
            });
        }
        return place->second;
    }

    bool may_have_name_from(const std::string& identity) override {
        const auto [place, is_new] = by_start_.try_emplace(identity);
        if (bool& found = place->second; is_new) {
            visibility_.reader().index.for_each_name(VocabularySource::Match::Prefix, identity,
                                                     [&found](const NameEntry& /*name*/) { found = true; });
        }
        return place->second;
    }

  private:
    // A name that is not seen takes no spelling from one that is, or the result would tell of it.
    std::optional<Found> find_by(const std::string& identity, std::string_view spelling) override {
        pg::check_for_interrupts();
        const std::vector<Name>& names = seen_names_with(identity);
        const std::optional<Name> serving = name_serving_among(names, identity, spelling, vocabulary_);
        if (!serving) {
            return std::nullopt;
        }
        Found found{vocabulary_.tag(root_of(*serving)).slug, {}};
        for (const Name& name : names) {
            if (root_of(name) == root_of(*serving)) {
                found.spellings.push_back(name.spelling);
            }
        }
        return found;
    }

    TagId root_of(const Name& name) { return vocabulary_.merges().root_for(name.tag); }

    const std::vector<Name>& seen_names_with(const std::string& identity) {
        const auto [place, is_new] = names_by_identity_.try_emplace(identity);
        if (std::vector<Name>& names = place->second; is_new) {
            names = visibility_.reader().index.names_with(identity);
            std::erase_if(names, [&](const Name& name) {
                return std::ranges::none_of(seen_names(root_of(name)), [&](const Name& seen) {
                    return seen.identity == name.identity && seen.pin == name.pin;
                });
            });
        }
        return place->second;
    }

    const std::vector<Name>& seen_names(TagId root) {
        const auto [place, is_new] = names_by_root_.try_emplace(root);
        if (is_new && visibility_.items_of(root)) {
            place->second = seen_names_of(visibility_, vocabulary_.tag(root));
        }
        return place->second;
    }

    Visibility& visibility_;
    Vocabulary& vocabulary_;
    std::map<TagId, std::vector<Name>> names_by_root_;
    std::map<std::string, std::vector<Name>> names_by_identity_;
    std::map<Prefix, bool> by_prefix_;
    std::map<std::string, bool> by_start_;
};

class EmptyVocabulary final : public SeenVocabulary {
  public:
    bool has_tag_under(const Prefix& /*prefix*/) override { return false; }
    bool may_have_name_from(const std::string& /*identity*/) override { return false; }

  private:
    std::optional<Found> find_by(const std::string& /*identity*/, std::string_view /*spelling*/) override {
        return std::nullopt;
    }
};

}  // namespace

std::string websearch_query(std::string_view tenant, std::string_view typed, const Viewpoint& viewpoint) {
    std::optional<std::string> query;
    read_as(tenant, viewpoint, [&](Visibility& visibility) {
        TenantVocabulary vocabulary(visibility);
        query = query_of_search_box(typed, vocabulary);
    });
    EmptyVocabulary of_missing_tenant;
    return query ? std::move(*query) : query_of_search_box(typed, of_missing_tenant);
}

}  // namespace tagging
