#include "service/read/websearch.h"

#include <map>

#include "core/query/search_box.h"
#include "service/read/seen_names.h"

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
    std::optional<Found> find_by(const std::string& identity, std::string_view spelling) override {
        pg::check_for_interrupts();
        const TagId root = vocabulary_.find_id(identity, spelling);
        if (root == 0) {
            return std::nullopt;
        }
        std::vector<std::string> spellings;
        for (const Name& name : seen_names(root)) {
            if (name.identity == identity) {
                spellings.push_back(name.spelling);
            }
        }
        return spellings.empty() ? std::nullopt
                                 : std::optional(Found{vocabulary_.tag(root).slug, std::move(spellings)});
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
